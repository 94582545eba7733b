// Holds a CP model to what its decomposition claims. Under MPI, every process must call these.
#pragma once

#include "algorithms/cp/als.hpp"
#include "algorithms/cp_apr/cp_apr.hpp"
#include "bench/check/decomposition_check.hpp"

namespace spbench {

/// The last fit must be that of the factors, and no iteration may have made the fit worse.
CheckedModel check_model(const als::CpAls& method);

/// The last log-likelihood must be that of the factors.
CheckedModel check_model(const apr::CpApr& method);

}  // namespace spbench
