#include "data/tensor/axes.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "base/system/parallel.hpp"
#include "base/wording.hpp"
#include "data/tensor/sort.hpp"

namespace spbench {
namespace {

/// Decides whether the axis is compacted, and counts its indices if not.
void choose_numbering(Axis& axis, std::string_view side, Index nnz, Compaction compaction) {
  axis.compacted = is_compacted(axis, nnz, compaction);
  if (axis.compacted) return;
  if (compaction == Compaction::never) {
    const double size = axis.approximate_logical_size();
    memory::require(size * sizeof(double),
                    fmt::format("keeping all {:.3g} {} ({} drops the empty ones)", size, side,
                                option_text("compact", "always")));
  }
  axis.count = axis.logical_size().value();
}

IndexArray offsets_with_empty_rows(const Matrix& matrix, std::span<const IndexArray> coordinates) {
  const Index filled_rows = matrix.row_offsets.size() - 1;
  Buffer<Index> offsets(matrix.rows.count + 1, matrix.nnz());
  parallel_ranges(filled_rows, piece_size, [&](Range range) {
    const Index earlier = range.begin > 0 ? 1 : 0;
    Buffer<Index> ids;
    Buffer<Index> starts;
    linearize(coordinates, matrix.rows.sizes, {range.begin - earlier, range.end}, ids);
    matrix.row_offsets.read(range, starts);
    Index row = earlier > 0 ? ids.front() + 1 : 0;
    for (Index i = 0; i < starts.size(); ++i) {
      while (row <= ids[earlier + i]) offsets[row++] = starts[i];
    }
  });
  return pack_indices(offsets);
}

IndexArray logical_columns(const Matrix& matrix, std::vector<IndexArray> coordinates) {
  if (coordinates.size() == 1) return std::move(coordinates.front());
  std::vector<PackedInts> pieces(divide_up(matrix.nnz(), piece_size));
  parallel_ranges(matrix.nnz(), piece_size, [&](Range range) {
    Buffer<Index> ids;
    linearize(coordinates, matrix.columns.sizes, range, ids);
    pieces[range.begin / piece_size] = PackedInts(ids);
  });
  return IndexArray(std::move(pieces));
}

/// The entries' column coordinates, each carrying its position in place of a value.
SortInput columns_with_positions(const Matrix& matrix, const std::vector<IndexArray>& coordinates) {
  std::vector<Index> largest = matrix.columns.sizes;
  for (Index& size : largest) --size;
  return input_in_ranges(largest, matrix.nnz(), [&](Range range, Entries& entries) {
    for (std::size_t mode = 0; mode < coordinates.size(); ++mode) {
      coordinates[mode].read(range, entries.coordinates[mode]);
    }
    for (Index i = 0; i < range.size(); ++i) {
      entries.values[i] = std::bit_cast<double>(range.begin + i);
    }
  });
}

/// With a bit for each logical column, which takes far less memory than sorting if they are few.
void compact_by_marking(Matrix& matrix, IndexArray logical) {
  const Axis all = matrix.columns.uncompacted();
  std::vector<PackedInts> pieces = std::move(logical).take_pieces();
  const auto for_each_piece = [&](auto body) {
    parallel_for(pieces.size(), [&](Index i) {
      Buffer<Index> ids(pieces[i].size());
      pieces[i].read(0, ids);
      body(ids, pieces[i]);
    });
  };
  Buffer<Index> marks(divide_up(all.count, 64), 0);
  for_each_piece([&](const Buffer<Index>& ids, const PackedInts& /*piece*/) {
    for (const Index id : ids) mark_bit(marks.data(), id);
  });
  Buffer<Index> used;
  Buffer<Index> used_before(marks.size());
  for (Index word = 0; word < marks.size(); ++word) {
    used_before[word] = used.size();
    for (Index bits = marks[word]; bits != 0; bits &= bits - 1)
      used.push_back(64 * word + static_cast<Index>(std::countr_zero(bits)));
  }
  for_each_piece([&](Buffer<Index>& ids, PackedInts& piece) {
    for (Index& id : ids) {
      const Index below = marks[id / 64] & ((Index{1} << id % 64) - 1);
      id = used_before[id / 64] + static_cast<Index>(std::popcount(below));
    }
    piece = PackedInts(ids);
  });
  matrix.columns = all.select(used);
  matrix.column_ids = IndexArray(std::move(pieces));
}

void compact_by_sorting(Matrix& matrix, const std::vector<IndexArray>& coordinates) {
  const SortInput input = columns_with_positions(matrix, coordinates);
  std::vector<std::vector<PackedInts>> distinct(bucket_count(input));
  // A bucket does not know how many columns precede it, so ids start as (bucket, position in it).
  constexpr int position_bits = 48;
  Buffer<Index> ids(matrix.nnz());
  sort_entries(input, [&](Index bucket, Entries& entries) {
    Index kept = 0;
    for (Index i = 0; i < entries.size(); ++i) {
      if (i == 0 || !entries.same_coordinates(i, kept - 1)) {
        for (auto& mode : entries.coordinates) mode[kept] = mode[i];
        ++kept;
      }
      ids[std::bit_cast<Index>(entries.values[i])] = bucket << position_bits | (kept - 1);
    }
    for (const auto& mode : entries.coordinates) {
      distinct[bucket].emplace_back(std::span(mode).first(kept));
    }
  });

  Axis& axis = matrix.columns;
  axis.coordinates.resize(coordinates.size());
  std::vector<Index> first_ids;
  for (auto& modes : distinct) {
    first_ids.push_back(axis.coordinates.front().size());
    for (std::size_t mode = 0; mode < modes.size(); ++mode) {
      axis.coordinates[mode].append(std::move(modes[mode]));
    }
  }
  axis.count = axis.coordinates.front().size();
  parallel_ranges(ids.size(), piece_size, [&](Range range) {
    for (Index& id : std::span(ids).subspan(range.begin, range.size())) {
      id = first_ids[id >> position_bits] + id % (Index{1} << position_bits);
    }
  });
  matrix.column_ids = pack_indices(ids);
}

}  // namespace

bool is_compacted(const Axis& axis, Index nnz, Compaction compaction) {
  const auto logical = axis.logical_size();
  return compaction == Compaction::always ||
         (compaction == Compaction::automatic && (!logical || *logical > nnz));
}

void number_rows(Matrix& matrix, std::vector<IndexArray> coordinates, Compaction compaction) {
  const Index filled_rows = matrix.row_offsets.size() - 1;
  choose_numbering(matrix.rows, "rows", matrix.nnz(), compaction);
  if (matrix.rows.compacted) {
    matrix.rows.count = filled_rows;
    matrix.rows.coordinates = std::move(coordinates);
  } else if (filled_rows < matrix.rows.count) {
    matrix.row_offsets = offsets_with_empty_rows(matrix, coordinates);
  }
}

void number_columns(Matrix& matrix, std::vector<IndexArray> coordinates, Compaction compaction) {
  // A transposed vector has one column, and no coordinate to compact it by.
  if (coordinates.empty()) compaction = Compaction::never;
  choose_numbering(matrix.columns, "columns", matrix.nnz(), compaction);
  constexpr Index marks_an_entry = 8;
  if (!matrix.columns.compacted) {
    matrix.column_ids = logical_columns(matrix, std::move(coordinates));
  } else if (matrix.columns.logical_size().value_or(UINT64_MAX) <= marks_an_entry * matrix.nnz()) {
    compact_by_marking(matrix, logical_columns(matrix, std::move(coordinates)));
  } else {
    compact_by_sorting(matrix, coordinates);
  }
}

}  // namespace spbench
