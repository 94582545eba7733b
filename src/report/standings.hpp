// How the kernels of a workload did over all its tensors.
#pragma once

#include "report/survey.hpp"
#include "results/ranking.hpp"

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

/// The same as in `run`'s table. Empty unless the two are different kernels that have a time there.
std::optional<Payback> payback_on(const Subject& subject, const std::string& kernel,
                                  const std::string& baseline);

}  // namespace spbench::report
