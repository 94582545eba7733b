// The answer that every kernel is held to. It shares no code with any kernel, and is recomputed
// from the source matrix a block of rows at a time, so it is never stored.
#pragma once

#include <optional>
#include <string>

#include "bench/dense_form.hpp"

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

/// The operand is stored columns x k, row-major.
CheckResult check_result(const Matrix& matrix, Dtype dtype, const Bytes& operand,
                         const ResultView& result, Strictness strictness);

/// For `mul`, whose operand is row-major too, and whose result has a value for each entry.
CheckResult check_elementwise(const Matrix& matrix, const Problem& problem, const Bytes& operand,
                              const Bytes& result, Strictness strictness);

}  // namespace spbench
