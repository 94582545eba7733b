// What the checks of all decompositions share. Under MPI, every process must call these.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "algorithms/factors.hpp"
#include "bench/check/check.hpp"

namespace spbench {

/// The figures come from sums in double precision, so they are more exact than the iteration's own.
struct CheckedModel {
  CheckResult verdict;
  double fit;
  std::optional<double> log_likelihood{};
};

/// The verdict on a figure that is off by this fraction of its bound.
CheckResult judge(double error, const std::function<std::string()>& fault);

/// Each update minimises the residual, so only rounding can lower the fit. `noise(i)` is how far it
/// may do so in iteration i, from 0.
CheckResult check_rising_fit(const std::vector<double>& history,
                             const std::function<double(std::size_t)>& noise);

/// Of the local rows of the last product, which was for this mode.
CheckResult check_last_product(const Factors& factors, std::size_t mode);

/// Runs some iterations. If the factors overflow because a product was wrong, it throws
/// KernelError.
void blaming_the_kernel(const Factors& factors, const std::function<void()>& iterations);

}  // namespace spbench
