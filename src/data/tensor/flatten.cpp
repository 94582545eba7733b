#include "data/tensor/flatten.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <set>
#include <utility>

#include "base/wording.hpp"
#include "data/tensor/axes.hpp"
#include "data/tensor/sort.hpp"

namespace spbench {
namespace {

using Modes = std::vector<std::size_t>;

Modes from_user(const std::vector<int>& modes, std::size_t order, std::string_view option) {
  std::set<std::size_t> result;
  for (const int mode : modes) {
    if (mode < 1 || static_cast<std::size_t>(mode) > order) {
      throw InputError(
          fmt::format("{} names mode {}, but the tensor has modes 1 to {}", option, mode, order));
    }
    result.insert(static_cast<std::size_t>(mode - 1));
  }
  return {result.begin(), result.end()};
}

/// Sets the matrix's shape, and returns the tensor's modes in sorting order: rows, then columns.
Modes split_modes(const RawTensor& tensor, const FlattenOptions& options, Matrix& matrix) {
  const Modes kept = kept_modes(options, tensor.order());
  const Modes columns = column_modes(options, tensor.order());
  Modes key;
  Modes column_key;
  for (const std::size_t mode : kept) {
    const bool is_column = std::ranges::binary_search(columns, mode) != options.transpose;
    Axis& axis = is_column ? matrix.columns : matrix.rows;
    axis.modes.push_back(matrix.sizes.size());
    axis.sizes.push_back(tensor.sizes[mode]);
    matrix.sizes.push_back(tensor.sizes[mode]);
    (is_column ? column_key : key).push_back(mode);
  }
  key.insert(key.end(), column_key.begin(), column_key.end());
  return key;
}

bool is_ascending(const std::vector<EntryBlock>& blocks) {
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (!blocks[i].ascending) return false;
    if (i > 0 && blocks[i - 1].last_coordinates() >= blocks[i].first_coordinates()) return false;
  }
  return true;
}

[[noreturn]] void refuse_duplicate(const Entries& entries, Index position, const Modes& key) {
  std::vector<Index> coordinates(max_order, UINT64_MAX);
  // A caller counts coordinates as it counts modes.
  for (std::size_t i = 0; i < key.size(); ++i)
    coordinates[key[i]] = mode_label(entries.coordinates[i][position]);
  std::erase(coordinates, UINT64_MAX);
  throw InputError(fmt::format("the entry at ({}) has a duplicate, which '{}' does not allow",
                               fmt::join(coordinates, ", "), option_text("duplicates", "error")));
}

/// The sort is stable, so "first" and the order of a sum are the file's.
void merge_duplicates(Entries& entries, Duplicates policy, const Modes& key) {
  Index kept = 1;
  while (kept < entries.size() && !entries.same_coordinates(kept, kept - 1)) ++kept;
  for (Index i = kept; i < entries.size(); ++i) {
    if (!entries.same_coordinates(i, kept - 1)) {
      for (auto& mode : entries.coordinates) mode[kept] = mode[i];
      entries.copy(i, kept++);
      continue;
    }
    switch (policy) {
      case Duplicates::sum: entries.accumulate(i, kept - 1); break;
      case Duplicates::last: entries.copy(i, kept - 1); break;
      case Duplicates::first: break;
      case Duplicates::error: refuse_duplicate(entries, i, key);
    }
  }
  entries.resize(kept);
}

bool has_extras(const std::vector<EntryBlock>& blocks) {
  return std::ranges::any_of(blocks, [](const auto& block) { return block.extras.size() > 0; });
}

/// The sort carries one double an entry. So numbers of two wait here, and leave their positions in
/// the tensor.
Numbers take_numbers(RawTensor& tensor) {
  Numbers all;
  all.is_complex = tensor.is_complex;
  all.values.resize(tensor.entry_count());
  all.extras.resize(all.size());
  Index next = 0;
  Numbers batch;
  for (EntryBlock& block : tensor.blocks) {
    block.read_numbers(batch);
    for (Index i = 0; i < batch.size(); ++i, ++next) {
      all.values[next] = std::exchange(batch.values[i], static_cast<double>(next));
      all.extras[next] = batch.extra(i);
    }
    block.values = PackedValues(batch.values);
    block.extras = {};
  }
  return all;
}

void give_back_numbers(const Numbers& all, Entries& entries) {
  entries.is_complex = all.is_complex;
  entries.extras.resize(entries.size());
  for (Index i = 0; i < entries.size(); ++i) {
    const auto position = static_cast<Index>(entries.values[i]);
    entries.values[i] = all.values[position];
    entries.extras[i] = all.extras[position];
  }
}

std::vector<EntryBlock> sort_and_merge(RawTensor& tensor, const Modes& key,
                                       std::size_t row_mode_count, Duplicates policy) {
  const Numbers waiting = has_extras(tensor.blocks) ? take_numbers(tensor) : Numbers();
  SortInput input;
  for (const std::size_t mode : key) input.largest.push_back(tensor.sizes[mode] - 1);
  for (const EntryBlock& block : tensor.blocks) input.batch_sizes.push_back(block.size());
  input.read = [&](Index block, Entries& entries) { tensor.blocks[block].unpack(key, entries); };
  input.release = [&](Index block) { tensor.blocks[block] = {}; };

  std::vector<EntryBlock> sorted(bucket_count(input));
  sort_entries(input, [&](Index bucket, Entries& entries) {
    entries.extras.clear();
    if (waiting.size() > 0) give_back_numbers(waiting, entries);
    merge_duplicates(entries, policy, key);
    sorted[bucket] = EntryBlock(entries, row_mode_count);
  });
  std::erase_if(sorted, [](const EntryBlock& block) { return block.size() == 0; });
  memory::trim();
  return sorted;
}

bool last_row_continues(const EntryBlock& block, const EntryBlock& next) {
  return std::ranges::equal(block.leading, next.leading, [](const auto& ours, const auto& theirs) {
    return ours[ours.size() - 1] == theirs[0];
  });
}

/// Moves the blocks' arrays into the matrix. A row that straddles blocks keeps only its last end.
void stitch(std::vector<EntryBlock> blocks, Matrix& matrix, Compaction compaction) {
  std::vector<IndexArray> row_coordinates(matrix.rows.modes.size());
  std::vector<IndexArray> column_coordinates(matrix.columns.modes.size());
  matrix.row_offsets.append(PackedInts::consecutive(0, 1));
  const bool needs_extras = has_extras(blocks);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    EntryBlock& block = blocks[i];
    if (i + 1 < blocks.size() && last_row_continues(block, blocks[i + 1])) {
      block.run_ends.pop_back();
      for (PackedInts& mode : block.leading) mode.pop_back();
    }
    block.run_ends.shift(static_cast<std::int64_t>(matrix.nnz()));
    matrix.row_offsets.append(std::move(block.run_ends));
    if (needs_extras && block.extras.size() == 0) {
      block.extras = PackedValues(Buffer<double>(block.size(), 0));
    }
    matrix.extras.append(std::move(block.extras));
    matrix.values.append(std::move(block.values));
    for (std::size_t mode = 0; mode < row_coordinates.size(); ++mode) {
      row_coordinates[mode].append(std::move(block.leading[mode]));
    }
    for (std::size_t mode = 0; mode < column_coordinates.size(); ++mode) {
      column_coordinates[mode].append(std::move(block.trailing[mode]));
    }
  }
  number_rows(matrix, std::move(row_coordinates), compaction);
  number_columns(matrix, std::move(column_coordinates), compaction);
}

}  // namespace

Modes kept_modes(const FlattenOptions& options, std::size_t order) {
  if (!options.modes.empty()) return from_user(options.modes, order, "--modes");
  Modes all(order);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<std::size_t> column_modes(const FlattenOptions& options, std::size_t order) {
  const Modes kept = kept_modes(options, order);
  Modes columns = from_user(options.column_modes, order, "--col-modes");
  if (columns.empty()) columns = {kept.back()};
  for (const std::size_t mode : columns) {
    if (!std::ranges::binary_search(kept, mode))
      throw InputError(fmt::format("--col-modes names mode {}, which --modes drops", mode + 1));
  }
  return columns;
}

Modes row_modes(const RawTensor& tensor, const FlattenOptions& options) {
  Matrix shape;
  Modes key = split_modes(tensor, options, shape);
  key.resize(shape.rows.modes.size());
  return key;
}

Matrix flatten(RawTensor tensor, const FlattenOptions& options) {
  Matrix matrix;
  const Modes key = split_modes(tensor, options, matrix);
  matrix.is_complex = tensor.is_complex;
  matrix.is_transposed = options.transpose;
  const Index entry_count = tensor.entry_count();
  const bool is_csr_already = key.size() == tensor.order() && std::ranges::is_sorted(key) &&
                              matrix.columns.modes.size() == 1 && is_ascending(tensor.blocks);
  stitch(is_csr_already ? std::move(tensor.blocks)
                        : sort_and_merge(tensor, key, matrix.rows.modes.size(), options.duplicates),
         matrix, options.compaction);
  matrix.merged_duplicates = entry_count - matrix.nnz();
  return matrix;
}

}  // namespace spbench
