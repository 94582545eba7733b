#include "results/judge/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "results/judge/evidence.hpp"
#include "results/judge/rank_test.hpp"

namespace spbench {
namespace {

// Timings vary more between runs than within one. So with too few runs for a test, a change must
// pass the threshold by a factor, and by a larger one where there are no samples to go by.
constexpr double luck_factor = 1.3;
constexpr double blind_luck_factor = 2;

struct CostRange {
  Interval bounds{HUGE_VAL, -HUGE_VAL};
  bool has_samples = true;
};

/// From the best that any run's samples allow to the worst.
CostRange range_of(const CaseRuns& runs, const Metric& metric) {
  CostRange range;
  for (const Record& record : runs.measured) {
    const double cost = metric.cost(metric.of(record).value_or(0));
    const std::optional<Interval> uncertainty = metric.uncertainty(record);
    range.bounds.low = std::min(range.bounds.low, cost + (uncertainty ? uncertainty->low : 0));
    range.bounds.high = std::max(range.bounds.high, cost + (uncertainty ? uncertainty->high : 0));
    range.has_samples = range.has_samples && uncertainty.has_value();
  }
  return range;
}

class Comparer {
 public:
  Comparer(const JudgeOptions& options, std::size_t cases)
      : options_(options),
        error_rate_(usual_error_rate / static_cast<double>(std::max<std::size_t>(cases, 1))) {
    while (rank_sum_cutoff(enough_runs_, enough_runs_, error_rate_) == 0) ++enough_runs_;
  }

  std::size_t enough_runs() const { return enough_runs_; }
  std::size_t weak_cases() const { return weak_cases_; }

  CaseVerdict judge(const MatchedCase& matched) {
    const Metric& metric = options_.metric;
    const std::vector<double> old_values = matched.before.values(metric);
    const std::vector<double> new_values = matched.after.values(metric);
    Change change = estimate_shift(costs(old_values), costs(new_values), error_rate_);
    const std::size_t runs = std::min(old_values.size(), new_values.size());
    const bool is_weak = !change.interval || runs == 1;
    const double limit = options_.threshold() + (is_weak ? widen(matched, change) : 0);
    weak_cases_ += is_weak ? 1 : 0;

    CaseVerdict result = describe_change(matched.name, old_values, new_values, change, metric);
    result.verdict = classify(change, options_.threshold(), limit);
    if (result.verdict != Verdict::inconclusive) return result;
    const auto needed = is_weak ? enough_runs_ : samples_to_settle(change, limit, runs);
    result.note =
        needed ? fmt::format("try {} runs on each side", *needed) : "too near the threshold";
    return result;
  }

 private:
  std::vector<double> costs(std::vector<double> values) const {
    for (double& value : values) value = options_.metric.cost(value);
    return values;
  }

  /// Takes the interval from the samples, and returns the allowance for luck.
  double widen(const MatchedCase& matched, Change& change) const {
    const CostRange before = range_of(matched.before, options_.metric);
    const CostRange after = range_of(matched.after, options_.metric);
    change.interval = {after.bounds.low - before.bounds.high,
                       after.bounds.high - before.bounds.low};
    if (options_.metric.is_exact()) return 0;
    return std::log(before.has_samples && after.has_samples ? luck_factor : blind_luck_factor);
  }

  const JudgeOptions& options_;
  double error_rate_;
  std::size_t enough_runs_ = 1;
  std::size_t weak_cases_ = 0;
};

}  // namespace

Judgement compare(const std::vector<Record>& before, const std::vector<Record>& after,
                  const JudgeOptions& options, Observer& observer) {
  Evidence evidence(options.metric);
  evidence.add(Evidence::Side::before, before);
  evidence.add(Evidence::Side::after, after);
  evidence.infer_absences();
  evidence.remark(observer);

  Comparer comparer(options, evidence.count_comparable());
  Judgement judgement =
      evidence.judge(options, [&](const MatchedCase& matched) { return comparer.judge(matched); });
  judgement.method =
      "Rank tests over the runs, with 95% intervals that hold for all cases at once.";
  if (comparer.weak_cases() > 0 && !options.metric.is_exact()) {
    judgement.method = fmt::format(
        "The evidence is weak for {}: a statistical test needs {} runs on each side. With fewer, "
        "only a "
        "slowdown far larger than the noise fails.",
        counted(comparer.weak_cases(), "case", "cases"), comparer.enough_runs());
    observer.on_warning(fmt::format(
        "the evidence is weak; give each side a folder of {} runs or more, or use spbench gate",
        comparer.enough_runs()));
  }
  return judgement;
}

}  // namespace spbench
