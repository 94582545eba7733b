// Holds a decomposition to what it claims. Under MPI, every process must call these.
#pragma once

#include "algorithms/cp/als.hpp"
#include "bench/check/check.hpp"

namespace spbench::als {

struct CheckedFit {
  CheckResult verdict;
  double fit;  ///< From sums in double precision, so it is more exact than the iteration's own.
};

/// The last fit must be that of the factors, and no iteration may have made the fit worse.
CheckedFit check_fit(const CpAls& als);

/// Of the local rows of the last MTTKRP, which was for this mode.
CheckResult check_last_product(const Factors& factors, std::size_t mode);

/// Runs some iterations. If the factors overflow because a product was wrong, it throws
/// KernelError.
void blaming_the_kernel(const Factors& factors, const std::function<void()>& iterations);

}  // namespace spbench::als
