#pragma once

#include <vector>

#include "results/judge/judgement.hpp"

namespace spbench {

/// The largest r for which the r-th smallest and r-th largest of the m x n differences between two
/// samples miss their true shift at no more than that rate. 0 if there is none.
std::size_t rank_sum_cutoff(std::size_t m, std::size_t n, double error_rate);

/// Hodges and Lehmann's estimate of the shift, with the interval of the Mann-Whitney test.
Change estimate_shift(const std::vector<double>& before, const std::vector<double>& after,
                      double error_rate);

}  // namespace spbench
