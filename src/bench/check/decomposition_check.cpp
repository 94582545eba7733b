#include "bench/check/decomposition_check.hpp"

#include <fmt/format.h>

#include "algorithms/decomposition.hpp"
#include "bench/check/harness.hpp"
#include "data/tensor/numbers.hpp"
#include "kernels/reference/expected.hpp"
#include "spbench/error.hpp"

namespace spbench {

CheckResult judge(double error, const std::function<std::string()>& fault) {
  if (error <= 1) return {error, 0, std::nullopt};
  return {error < unbounded ? error : unbounded, 0, fault()};
}

CheckResult check_rising_fit(const std::vector<double>& history,
                             const std::function<double(std::size_t)>& noise) {
  for (std::size_t i = 1; i < history.size(); ++i) {
    if (history[i - 1] - history[i] <= noise(i)) continue;
    return {unbounded, 0,
            fmt::format("the fit fell from {} to {} in iteration {}", history[i - 1], history[i],
                        i + 1)};
  }
  return {};
}

CheckResult check_last_product(const Factors& factors, std::size_t mode) {
  return check_call(
      factors.tree.primitive(),
      {factors.tree.input, factors.problem, factors.local(), Strictness::rounding, mode},
      {factors.product, {factors.tensor.size(mode), factors.problem.product_width(mode)}});
}

void blaming_the_kernel(const Factors& factors, const std::function<void()>& iterations) {
  try {
    iterations();
  } catch (const FactorOverflow& overflow) {
    if (const auto fault = check_last_product(factors, overflow.mode).fault)
      throw KernelError(fmt::format("in iteration {}, {}", overflow.iteration, *fault));
    // Another process's kernel may be at fault.
    factors.processes().wait_for_all();
    throw;
  }
}

}  // namespace spbench
