#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "algorithms/factors.hpp"
#include "algorithms/tucker/dense.hpp"
#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "data/dense/view.hpp"

namespace spbench::hooi {

/// A large matrix in f64 or f32, whose products are taken in double precision, a block of rows at a
/// time. Under MPI it is this process's rows, and every process must call the functions that sum
/// over rows. All need a Team of the problem's size alive.
class BlockedMatrix {
 public:
  /// The elements and the factors must outlive the object. The factors give the threads and the
  /// processes.
  BlockedMatrix(View<double> elements, const Factors& factors);
  BlockedMatrix(std::span<const std::byte> elements, Index width, const Factors& factors);

  Index rows() const { return shape_.rows; }
  Index columns() const { return shape_.columns; }
  /// For one process alone.
  void transpose() { shape_ = shape_.transposed(); }
  /// From now on, every row is seen without its parts along these orthonormal rows.
  void leave_out(View<double> directions);

  /// A'A, whole and without padding.
  Buffer<double> gram() const;
  /// A times `right`.
  Dense times(const Dense& right) const;
  /// A' times `left`.
  Dense transposed_times(const Dense& left) const;
  /// A'A times `right`, in one pass.
  Dense gram_times(const Dense& right) const;

 private:
  using OnBlock = std::function<void(Index part, Range rows, View<double> block)>;

  Index cached_rows() const;
  void for_each_block(Index block_rows, const OnBlock& body) const;
  View<double> copy_block(Range rows, Buffer<double>& spare) const;
  /// Sums the transpose of each block times the rows that `left_of` returns for it.
  Dense sum_products(Index width,
                     const std::function<const double*(Index part, Range rows, View<double> block)>&
                         left_of) const;
  /// Leaves the total of all threads and processes in the first.
  void add_up(const std::vector<std::span<double>>& parts) const;

  const Factors& factors_;
  View<double> shape_;  ///< It has the elements too, unless they are `floats_`.
  const float* floats_ = nullptr;
  std::optional<Dense> left_out_;
};

}  // namespace spbench::hooi
