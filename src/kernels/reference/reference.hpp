#pragma once

#include <functional>
#include <vector>

#include "kernels/reference/expected.hpp"

namespace spbench {

/// The right answer of a case, as `rows` rows of `width` elements. It is worked out a block of rows
/// at a time whenever it is needed, unless it has been kept.
class Reference {
 public:
  /// Fills `target`, which has the right size, with the elements of those rows.
  using Compute = std::function<void(Range rows, ExpectedElements& target)>;

  Reference(Dtype dtype, Index rows, Index width, Compute compute);

  Dtype dtype() const { return dtype_; }
  Index rows() const { return rows_; }
  Index width() const { return width_; }

  double bytes_to_keep() const;
  /// Works all of it out now. After this it needs neither the operands nor the matrix's entries.
  void keep();

  Index block_count() const { return divide_up(rows_, block_rows_); }
  Range rows_of(Index block) const;
  /// It is worked out in `spare`, unless it has been kept.
  const ExpectedElements& elements_of(Index block, ExpectedElements& spare) const;

  using Visit = std::function<void(Index block, ExpectedElements& spare)>;
  /// On all threads, in any order.
  void for_each_block(const Visit& visit) const;

 private:
  Dtype dtype_;
  Index rows_;
  Index width_;
  Index block_rows_;
  Compute compute_;  ///< Null once it is kept.
  std::vector<ExpectedElements> kept_;
};

}  // namespace spbench
