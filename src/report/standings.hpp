// How the kernels of a workload did over all its tensors.
#pragma once

#include "report/survey.hpp"

namespace spbench::report {

struct Standing {
  std::string kernel;
  std::vector<double> lags{};  ///< Its time over the winner's, on each subject that it ran on.
  std::size_t wins = 0;
  std::optional<double> speed_up{};       ///< The geometric mean, over the baseline.
  std::optional<double> payback_calls{};  ///< The median, if it beats the baseline on most.
};

/// The best first. A kernel is charged the slowest time on a subject that it did not run on, so
/// that declining the hard ones cannot make it the best. One that declines half, or is ever wrong,
/// comes after the others.
std::vector<Standing> list_standings(const Workload& workload, const std::string& baseline);

double geometric_mean(const std::vector<double>& ratios);

/// Its compile time on that subject, which the case on fewer threads may have paid.
double compile_ms_of(const Subject& subject, const std::string& kernel);

}  // namespace spbench::report
