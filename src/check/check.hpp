// The answer that every kernel is held to. It shares no code with any kernel.
#pragma once

#include <optional>
#include <string>

#include "dense/dense_form.hpp"

namespace spbench {

enum class Strictness {
  rounding,        ///< Each element must lie within its rounding bound.
  exact_integers,  ///< The operand is whole: where no step can round, the element must be exact.
};

struct CheckResult {
  double error = 0;  ///< The worst element's error as a share of its bound.
  double checksum = 0;
  std::optional<std::string> fault;  ///< Describes that element, if it is past its bound.
};

/// The right product. It is worked out from the matrix at each check, a row at a time, unless it
/// has been kept.
class Reference {
 public:
  /// The operand is stored columns x k, row-major.
  Reference(const Matrix& matrix, Dtype dtype, Index k, const Bytes& operand, Strictness strictness)
      : matrix_(matrix), dtype_(dtype), k_(k), operand_(&operand), strictness_(strictness) {}

  static double bytes_to_keep(const Matrix& matrix, Dtype dtype, Index k);
  /// After this it needs neither the operand nor the matrix's entries.
  void keep();

  CheckResult check(const ResultView& result) const;

 private:
  template <class T, class Visit>
  void for_each_element(Range rows, Visit visit) const;

  const Matrix& matrix_;
  Dtype dtype_;
  Index k_;
  const Bytes* operand_;  ///< Null once the product is kept.
  Strictness strictness_;
  Bytes kept_;
};

inline CheckResult check_result(const Matrix& matrix, Dtype dtype, const Bytes& operand,
                                const ResultView& result, Strictness strictness) {
  return Reference(matrix, dtype, result.form.k, operand, strictness).check(result);
}

/// For `mul`, whose operand is row-major too, and whose result has a value for each entry.
CheckResult check_elementwise(const Matrix& matrix, const Problem& problem, const Bytes& operand,
                              const Bytes& result, Strictness strictness);

}  // namespace spbench
