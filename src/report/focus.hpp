// One kernel against the baseline and against the best of the others, for `report --focus`.
#pragma once

#include "report/charts.hpp"

namespace spbench::report {

/// The kernel in focus against one rival on each subject.
struct Duel {
  enum class Outcome { win, tie, loss };
  struct Round {
    std::string rival;
    Estimate speed_up;
    Outcome outcome;  ///< It is a tie if the two medians' intervals overlap.
  };

  std::vector<std::optional<Round>> rounds;  ///< Empty where either of the two has no time.

  std::size_t count() const;
  std::size_t count(Outcome outcome) const;
  /// The geometric mean, with Student's 95% interval over the subjects. For one subject, the
  /// interval is that of its own speed-up.
  std::optional<Estimate> mean() const;
};

struct Focus {
  Focus(const Workload& workload, const std::string& name, const std::string& baseline);

  /// The fastest of its settings on each subject, or empty where it has no time.
  std::vector<std::string> kernels;
  Duel with_baseline;
  Duel with_best_other;
  bool leaves_out_orderings = false;

  /// The one that stands for it in charts of all the kernels. Empty if it was never timed.
  std::string usual_kernel() const;
};

}  // namespace spbench::report
