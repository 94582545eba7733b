// Holds a kernel's result against the right answer.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bench/check/passed_blocks.hpp"
#include "data/dense/dense_form.hpp"
#include "kernels/reference/reference.hpp"

namespace spbench {

struct CheckResult {
  double error = 0;  ///< The worst element's error as a fraction of its bound.
  double checksum = 0;
  std::optional<std::string> fault;  ///< Describes that element, if it is past its bound.

  /// Makes this the verdict on another part of the result too.
  void include(const CheckResult& other) {
    checksum += other.checksum;
    if (other.error <= error) return;
    error = other.error;
    fault = other.fault;
  }
};

/// Names an element of the result for a message.
using NameElement = std::function<std::string(Index row, Index column)>;

/// Of elements that lie side by side, as the expected ones do.
CheckResult check_elements(Dtype dtype, const ExpectedElements& expected, const void* got,
                           const std::function<std::string(Index position)>& name);

/// Without `name`, an element is called "stored row 3, column 2".
CheckResult check_result(const Reference& reference, const ResultView& result,
                         const NameElement& name = {});

/// A block that is in `passed` is not compared again, and one that passes is added to it.
CheckResult check_result(const Reference& reference, const ResultView& result, PassedBlocks& passed,
                         const NameElement& name = {});

}  // namespace spbench
