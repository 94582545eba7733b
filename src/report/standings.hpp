// How the kernels of a comparison did over all its tensors.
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
std::vector<Standing> list_standings(const Comparison& comparison);

double geometric_mean(const std::vector<double>& ratios);

/// A geometric mean in which each tensor counts once, however many subjects it gives.
class TensorMean {
 public:
  void add(const Subject& subject, double ratio) { ratios_[subject.tensor].push_back(ratio); }

  bool empty() const { return ratios_.empty(); }
  std::vector<double> by_tensor() const;
  double value() const { return geometric_mean(by_tensor()); }

 private:
  std::map<std::string, std::vector<double>> ratios_;
};

/// The same as in `run`'s table. Empty also if the kernel or the baseline has no time there.
std::optional<Payback> payback_on(const Subject& subject, const std::string& kernel);

}  // namespace spbench::report
