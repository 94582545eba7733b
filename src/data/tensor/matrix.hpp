#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/tensor/entries.hpp"
#include "data/tensor/packed_array.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// One side of a flattened tensor: the map from a stored row or column to its coordinates.
struct Axis {
  std::vector<std::size_t> modes;  ///< Positions among the kept modes, ascending.
  std::vector<Index> sizes;        ///< Of those modes.
  Index count = 0;                 ///< The indices stored.
  bool compacted = false;
  std::vector<IndexArray> coordinates;  ///< If compacted: for each mode, one an index.

  /// One mode, with all its indices.
  static Axis plain(std::size_t mode, Index size);
  /// No mode, and so one index.
  static Axis unit();
  /// The axis whose i-th index is the stored index `ids[i]` of this one.
  Axis select(std::span<const Index> ids) const;
  /// The axis with every logical index, which must be few enough to count.
  Axis uncompacted() const;

  /// Empty if it passes 2^63.
  std::optional<Index> logical_size() const;
  double approximate_logical_size() const;

  /// Replaces stored indices, in any order, by their coordinates in the `position`-th mode.
  void look_up(std::size_t position, std::span<Index> ids) const;

  /// The coordinates in the axis's `position`-th mode of the stored indices in `range`.
  void read_coordinates(std::size_t position, Range range, Buffer<Index>& result) const;

  /// The logical indices, modulo 2^64, of the stored indices in `range`.
  void read_logical(Range range, Buffer<Index>& result) const;
};

/// A flattened tensor as lean CSR: sorted, without duplicates, and decoded in ranges by whoever
/// packs or checks it.
struct Matrix {
  std::vector<Index> sizes;  ///< Of the kept modes.
  Axis rows;
  Axis columns;
  IndexArray row_offsets;  ///< One more than there are rows.
  IndexArray column_ids;
  ValueArray values;
  ValueArray extras;  ///< As in Numbers, so it may be empty.
  bool is_complex = false;
  bool is_transposed = false;  ///< If so, the values count as their conjugates.
  bool is_reordered = false;   ///< If so, the axes' coordinates are not ascending.
  Index merged_duplicates = 0;

  std::size_t order() const { return sizes.size(); }
  Index nnz() const { return values.size(); }

  /// What the columns and the values take, and so what releasing them gains.
  Index entry_bytes() const { return column_ids.bytes() + values.bytes() + extras.bytes(); }
  /// As Pieced::release. The shape, the axes and the row offsets stay.
  void release_entries(Range range);
  void release_entries();

  /// The row that holds `entry`, or the row count for the position past the last entry.
  Index row_of(Index entry) const;

  /// The row of each entry in `range`.
  void read_row_ids(Range range, Buffer<Index>& result) const;

  /// The values in `range`, as the tensor has them.
  void read_stored(Range range, Numbers& numbers) const;

  /// The same, as they are multiplied.
  void read_numbers(Range range, Numbers& numbers) const;

  /// The same, rounded to `dtype`.
  void read_elements(Range range, Dtype dtype, void* target) const;

  /// The tensor's entries in `range`, with their coordinates in every kept mode.
  void read_entries(Range range, Entries& entries) const;
};

/// Bounds on the values, if it takes no pass over them to know that all are small integers.
std::optional<PackedValues::Bounds> integer_bounds(const Matrix& matrix);

/// The first value that `dtype` would change by more than rounding, spelt for a message.
std::optional<std::string> find_misfit(Dtype dtype, const Matrix& matrix);

/// For each position in `range`, the index that its coordinates have among `sizes`, modulo 2^64.
void linearize(std::span<const IndexArray> coordinates, std::span<const Index> sizes, Range range,
               Buffer<Index>& result);

}  // namespace spbench
