#pragma once

#include "kernels/formats/triplet.hpp"

namespace spbench::gcn {

/// Transposes a square matrix from CSR to CSR, whatever its pattern. It is a counting sort by
/// column, in which each thread counts and then places the entries of its own rows.
class Transposer {
 public:
  /// Packs the matrix, which must outlive the object. Throws Unsupported and OutOfMemory.
  Transposer(const Matrix& matrix, const Problem& problem, const Team& team);

  /// Within the life of a Team of the problem's size.
  void run();
  /// Spoils the last run's result.
  void poison();

  /// The last run's result.
  Matrix result() const;
  /// Whether that has each entry of the matrix in its place, and nothing else.
  bool is_right() const;

  const PackedMatrix& source() const { return source_; }
  std::vector<std::span<const std::byte>> written() const;

 private:
  template <class Stored, class T>
  void run_part(Index part);

  PackedTriplet source_;
  Cuts cuts_;
  FormatArray offsets_;
  FormatArray columns_;
  FormatArray values_;
  FormatArray cursors_;             ///< For each thread, one a column.
  std::vector<Index> part_totals_;  ///< The entries in each thread's share of the columns.
};

}  // namespace spbench::gcn
