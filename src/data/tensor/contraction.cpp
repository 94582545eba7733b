#include "data/tensor/contraction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>
#include <utility>

#include "base/system/parallel.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "data/tensor/entries.hpp"
#include "data/tensor/flatten.hpp"
#include "data/tensor/packed_array.hpp"
#include "data/tensor/raw_tensor.hpp"
#include "spbench/error.hpp"
#include "spbench/options.hpp"

namespace spbench {
namespace {

/// As many as a word has bits, so that one pass over the partner serves them all.
constexpr Index sampled_rows = 64;

/// Folds the columns of each row that starts in `piece`, and calls `finish(row, value)`.
template <class Step, class Finish>
void fold_rows(const Matrix& matrix, Range piece, Step step, Finish finish) {
  const auto next_start = [&](Index entry) {
    return entry == 0 ? 0 : matrix.row_offsets[matrix.row_of(entry - 1) + 1];
  };
  Buffer<Index> rows;
  Buffer<Index> columns;
  Index row = nowhere;
  Index value = 0;
  for_each_batch({next_start(piece.begin), next_start(piece.end)}, [&](Range batch) {
    matrix.read_row_ids(batch, rows);
    matrix.column_ids.read(batch, columns);
    for (Index i = 0; i < batch.size(); ++i) {
      if (rows[i] != row && row != nowhere) finish(row, std::exchange(value, 0));
      row = rows[i];
      value = step(value, columns[i]);
    }
  });
  if (row != nowhere) finish(row, value);
}

template <class Body>
void for_each_column(const Matrix& matrix, Range entries, Body body) {
  Buffer<Index> columns;
  for_each_batch(entries, [&](Range batch) {
    matrix.column_ids.read(batch, columns);
    for (const Index column : columns) body(column);
  });
}

/// Each stored index's coordinates in the axis's modes, in the order given, one index after
/// another.
Buffer<Index> coordinates_of(const Axis& axis, std::span<const std::size_t> modes) {
  Buffer<Index> all(axis.count * modes.size());
  parallel_ranges(axis.count, batch_size, [&](Range range) {
    Buffer<Index> of_mode;
    for (std::size_t i = 0; i < modes.size(); ++i) {
      const auto position = std::ranges::find(axis.modes, modes[i]) - axis.modes.begin();
      axis.read_coordinates(static_cast<std::size_t>(position), range, of_mode);
      for (Index j = 0; j < range.size(); ++j)
        all[(range.begin + j) * modes.size() + i] = of_mode[j];
    }
  });
  return all;
}

/// For each stored index of `other`, the one of `own` that has the same coordinates, or `nowhere`.
Buffer<Index> match_indices(const Axis& own, const Axis& other,
                            std::span<const std::size_t> modes) {
  const Buffer<Index> wanted = coordinates_of(other, modes);
  const Buffer<Index> present = own.compacted ? coordinates_of(own, own.modes) : Buffer<Index>();
  const auto tuple = [&](const Buffer<Index>& all, Index i) {
    return std::span(all).subspan(i * modes.size(), modes.size());
  };
  const auto find = [&](std::span<const Index> coordinates) {
    Index id = 0;
    if (!own.compacted) {
      for (std::size_t i = 0; i < modes.size(); ++i) id = id * own.sizes[i] + coordinates[i];
      return id;
    }
    id = first_where({0, own.count}, [&](Index i) {
      return !std::ranges::lexicographical_compare(tuple(present, i), coordinates);
    });
    return id < own.count && std::ranges::equal(tuple(present, id), coordinates) ? id : nowhere;
  };
  Buffer<Index> matches(other.count);
  parallel_ranges(other.count, batch_size, [&](Range range) {
    for (Index i = range.begin; i < range.end; ++i) matches[i] = find(tuple(wanted, i));
  });
  return matches;
}

/// Counts how many of the words have each bit set.
class BitTally {
 public:
  void add(Index word) {
    for (Index byte = 0; byte < sizeof word; ++byte) ++by_byte_[byte][word >> 8 * byte & 0xff];
  }
  Index count(Index bit) const {
    Index total = 0;
    for (Index value = 0; value < 256; ++value)
      total += (value >> bit % 8 & 1) * by_byte_[bit / 8][value];
    return total;
  }

 private:
  std::array<std::array<Index, 256>, sizeof(Index)> by_byte_{};
};

}  // namespace

void require_matching_modes(const Matrix& first, const Partner& partner) {
  if (partner.tensor == nullptr) return;
  const Axis& columns = first.columns;
  const std::vector<Index>& sizes = partner.tensor->sizes;
  if (partner.modes.size() != columns.modes.size()) {
    throw InputError(
        fmt::format("the sum is over {} of the first tensor, but over {} of the second",
                    counted(columns.modes.size(), "mode", "modes"), partner.modes.size()));
  }
  for (std::size_t i = 0; i < columns.modes.size(); ++i) {
    const std::size_t mode = partner.modes[i];
    if (mode >= sizes.size())
      throw InputError(fmt::format("the second tensor has no mode {}", mode_label(mode)));
    if (std::ranges::count(partner.modes, mode) > 1)
      throw InputError(
          fmt::format("mode {} of the second tensor is named twice", mode_label(mode)));
    if (sizes[mode] == columns.sizes[i]) continue;
    throw InputError(
        fmt::format("mode {} of the first tensor has size {}, but it is paired with mode {} of the "
                    "second, which "
                    "has size {}{}",
                    mode_label(columns.modes[i]), columns.sizes[i], mode_label(mode), sizes[mode],
                    for_command_line("; --col-modes and --with-modes choose the modes")));
  }
}

Matrix with_column_modes(const Matrix& tensor, std::span<const std::size_t> modes) {
  FlattenOptions options;
  // No column modes would mean the last, so all are named, and then the sides are swapped.
  options.transpose = modes.empty();
  for (std::size_t mode = 0; mode < tensor.order(); ++mode) {
    if (modes.empty() || std::ranges::count(modes, mode) > 0)
      options.column_modes.push_back(static_cast<int>(mode) + 1);
  }
  const auto read = [&](Range range, Entries& entries) { tensor.read_entries(range, entries); };
  return flatten(gather_tensor(tensor.sizes, tensor.is_complex, tensor.nnz(), read), options);
}

Contraction::Contraction(const Matrix& first, const Partner& partner)
    : first_(first), partner_(partner.tensor != nullptr ? partner.tensor : &first) {
  if (partner.tensor != nullptr && (partner_ != &first || partner.modes != first.columns.modes)) {
    if (!std::ranges::is_permutation(partner.modes, partner_->columns.modes))
      reflattened_ = with_column_modes(*partner_, partner.modes);
    matches_ = match_indices(first.columns, this->partner().columns, partner.modes);
  }
  free_axis_ = this->partner().rows;
  count_products();
  estimate_entries();
}

void Contraction::count_products() {
  Buffer<Index> lengths(first_.columns.count, 0);
  for_each_column(partner(), {0, partner().nnz()}, [&](Index column) {
    if (const Index match = match_of(column); match != nowhere) ++lengths[match];
  });
  products_before_.assign(first_.rows.count + 1, 0);
  parallel_ranges(first_.nnz(), piece_size, [&](Range piece) {
    fold_rows(
        first_, piece, [&](Index sum, Index column) { return sum + lengths[column]; },
        [&](Index row, Index sum) { products_before_[row + 1] = static_cast<double>(sum); });
  });
  std::partial_sum(products_before_.begin(), products_before_.end(), products_before_.begin());
}

// Rows are drawn at even steps through the most entries that they could have, and are then counted
// exactly.
void Contraction::estimate_entries() {
  const auto most_in = [&](Index row) {
    return std::min(products_before_[row + 1] - products_before_[row],
                    static_cast<double>(free_axis_.count));
  };
  double most = 0;
  for (Index row = 0; row < first_.rows.count; ++row) most += most_in(row);
  if (most == 0) return;

  const double step = most / sampled_rows;
  std::vector<Index> samples;
  Buffer<Index> sampled_in(first_.columns.count, 0);
  double passed = 0;
  for (Index row = 0; row < first_.rows.count; ++row) {
    passed += most_in(row);
    Index bits = 0;
    for (; (static_cast<double>(samples.size()) + 0.5) * step < passed; samples.push_back(row))
      bits |= Index{1} << samples.size();
    if (bits == 0) continue;
    for_each_column(first_, {first_.row_offsets[row], first_.row_offsets[row + 1]},
                    [&](Index column) { sampled_in[column] |= bits; });
  }

  std::array<std::atomic<Index>, sampled_rows> lengths{};
  parallel_ranges(partner().nnz(), 8 * piece_size, [&](Range piece) {
    BitTally tally;
    fold_rows(
        partner(), piece,
        [&](Index met, Index column) {
          return match_of(column) == nowhere ? met : met | sampled_in[match_of(column)];
        },
        [&](Index /*row*/, Index met) { tally.add(met); });
    for (Index i = 0; i < samples.size(); ++i) lengths[i] += tally.count(i);
  });
  for (Index i = 0; i < samples.size(); ++i)
    expected_entries_ += step * static_cast<double>(lengths[i]) / most_in(samples[i]);
}

void Contraction::arrange() {
  if (second_) return;
  const Matrix& source = partner();
  const auto read = [&](Range range, Entries& entries) {
    Buffer<Index>& rows = entries.coordinates[0];
    Buffer<Index>& columns = entries.coordinates[1];
    source.read_stored(range, entries);
    source.column_ids.read(range, rows);
    source.read_row_ids(range, columns);
    Index kept = 0;
    for (Index i = 0; i < range.size(); ++i) {
      if (match_of(rows[i]) == nowhere) continue;
      rows[kept] = match_of(rows[i]);
      columns[kept] = columns[i];
      entries.copy(i, kept++);
    }
    entries.resize(kept);
  };
  FlattenOptions every_index;
  every_index.compaction = Compaction::never;
  second_ = flatten(gather_tensor({first_.columns.count, free_axis_.count}, source.is_complex,
                                  source.nnz(), read),
                    every_index);
  reflattened_.reset();
  matches_ = Buffer<Index>();
}

}  // namespace spbench
