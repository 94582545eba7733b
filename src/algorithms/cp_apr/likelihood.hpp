#pragma once

#include <vector>

#include "algorithms/factors.hpp"

namespace spbench::apr {

/// The sum over the entries of x log m, less the sum of the whole model m, whose factors' columns
/// must each add up to 1. It needs a Team of the problem's size alive.
double log_likelihood(Factors& factors, const std::vector<double>& weights);

}  // namespace spbench::apr
