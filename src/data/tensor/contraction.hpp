// The product of two sparse tensors, as one of two matrices. The first is the flattened tensor, and
// the sum is over its columns.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "data/tensor/matrix.hpp"

namespace spbench {

/// What a flattened tensor is contracted with. The default is itself, over its column modes.
struct Partner {
  const Matrix* tensor = nullptr;    ///< In any flattening.
  std::vector<std::size_t> modes{};  ///< The one that is paired with each column mode.
};

/// Throws InputError unless the partner's modes exist, and have the column modes' sizes.
void require_matching_modes(const Matrix& first, const Partner& partner);

/// The same tensor with these modes, which may be none, as its columns.
Matrix with_column_modes(const Matrix& tensor, std::span<const std::size_t> modes);

/// The constructor only measures, so that a hopeless product can be refused early. The tensors must
/// outlive the object.
class Contraction {
 public:
  explicit Contraction(const Matrix& first, const Partner& partner = {});

  const Matrix& first() const { return first_; }
  /// The result's columns, which are the partner's free modes.
  const Axis& free_axis() const { return free_axis_; }
  /// For each row and for the end: the multiplications that the rows before it take.
  std::span<const double> products_before() const { return products_before_; }
  double products() const { return products_before_.back(); }
  /// Of the result, by a sample of its rows.
  double expected_entries() const { return expected_entries_; }

  /// Builds the second matrix, unless that has been done.
  void arrange();
  /// It has a row for each stored column of the first, and a column for each stored free index.
  const Matrix& second() const { return second_.value(); }

 private:
  const Matrix& partner() const { return reflattened_ ? *reflattened_ : *partner_; }
  /// The first matrix's column that meets this column of the partner, or `nowhere`.
  Index match_of(Index column) const { return matches_.empty() ? column : matches_[column]; }
  void count_products();
  void estimate_entries();

  const Matrix& first_;
  const Matrix* partner_;
  std::optional<Matrix> reflattened_;  ///< So that the partner's summed modes are its columns.
  Buffer<Index> matches_;
  Axis free_axis_;
  Buffer<double> products_before_;
  double expected_entries_ = 0;
  std::optional<Matrix> second_;
};

}  // namespace spbench
