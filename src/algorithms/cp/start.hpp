#pragma once

#include "algorithms/cp/factor_update.hpp"
#include "algorithms/factors.hpp"

namespace spbench::als {

/// The factors that CP-ALS starts from, with columns whose norms are near 1.
struct Start {
  std::vector<Bytes> factors;  ///< The owned rows.
  std::vector<Gram> grams;
};

/// Operand m gives factor m. It overwrites the owned rows of `factors`. Throws Unsupported.
Start make_start(const OperandSource& source, Factors& factors, FactorUpdate& dense,
                 const Team& team);

}  // namespace spbench::als
