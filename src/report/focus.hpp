// One kernel against the baseline and against the others, for `report --focus`.
#pragma once

#include "report/charts.hpp"

namespace spbench::report {

/// The kernel in focus against one rival on each subject.
struct Duel {
  enum class Outcome { win, tie, loss, unclear };
  struct Round {
    const Subject* subject;
    std::string rival;
    Estimate speed_up;
    Outcome outcome;
    bool has_intervals;
    bool is_noisy;
  };

  std::vector<std::optional<Round>> rounds;  ///< Empty where either of the two has no time.

  std::size_t count() const;
  std::size_t count(Outcome outcome) const;
  /// The geometric mean, with Student's 95% interval over the tensors. For one tensor, the
  /// interval comes from the noise of its times.
  std::optional<Estimate> mean() const;
  /// "mine is 2.00 times as fast as mkl in the geometric mean". There must be a round.
  std::string verdict(const std::string& kernel, const std::string& rival) const;
  /// A whole sentence, with the interval and the wins.
  std::string finding(const std::string& kernel, const std::string& rival) const;
};

struct Focus {
  Focus(const Comparison& comparison, const std::string& name);

  /// The fastest of its settings on each subject, or empty where it has no time.
  std::vector<std::string> kernels;
  Duel with_baseline;
  Duel with_best_other;
  /// By the other kernel's name. Real rivals come before spbench's own, and then the strongest
  /// first.
  std::vector<std::pair<std::string, Duel>> with_each;
  bool leaves_out_orderings = false;

  /// The one that stands for it in charts of all the kernels. Empty if it was never timed.
  std::string usual_kernel() const;
  /// That kernel, its chief rivals and the baseline.
  std::vector<Series> series(const std::string& baseline) const;
};

}  // namespace spbench::report
