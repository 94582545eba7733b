#include "results/judge/judgement.hpp"

#include <algorithm>
#include <cmath>

namespace spbench {

double JudgeOptions::threshold() const { return std::log1p(threshold_percent / 100); }

std::size_t Judgement::count(Verdict verdict) const {
  return static_cast<std::size_t>(std::ranges::count(cases, verdict, &CaseVerdict::verdict));
}

bool Judgement::fails(Verdict verdict) const {
  return verdict == Verdict::wrong || verdict == Verdict::slower ||
         (verdict == Verdict::missing && !options.allows_missing) ||
         (verdict == Verdict::inconclusive && options.is_strict);
}

bool Judgement::has_failure() const {
  return std::ranges::any_of(cases, [&](const CaseVerdict& one) { return fails(one.verdict); });
}

Verdict classify(const Change& change, double threshold, double limit) {
  if (!change.interval) return Verdict::inconclusive;
  // So that a change of just the threshold is within it, however the logarithms round.
  constexpr double rounding = 1e-12;
  if (change.interval->low > limit + rounding) return Verdict::slower;
  if (change.interval->high < -limit - rounding) return Verdict::faster;
  return change.interval->high <= threshold + rounding ? Verdict::same : Verdict::inconclusive;
}

CaseVerdict describe_change(const std::string& name, const std::vector<double>& old_values,
                            const std::vector<double>& new_values, const Change& change,
                            const Metric& metric) {
  const auto ratio = [&](double cost) { return std::exp(metric.is_rate() ? -cost : cost); };
  CaseVerdict described{.name = name,
                        .old_value = summarize(old_values).median,
                        .new_value = summarize(new_values).median,
                        .ratio = ratio(change.estimate)};
  if (change.interval) {
    const auto [low, high] =
        std::minmax({ratio(change.interval->low), ratio(change.interval->high)});
    described.interval = {low, high};
  }
  return described;
}

std::optional<std::size_t> samples_to_settle(const Change& change, double threshold,
                                             std::size_t samples) {
  constexpr double most_growth = 100;
  if (!change.interval) return std::nullopt;
  const double gap = threshold - change.estimate;
  const double reach = (gap > 0 ? change.interval->high : change.interval->low) - change.estimate;
  // An interval narrows with the root of the count. Twice what just suffices leaves room for luck.
  const double growth = 2 * std::pow(reach / gap, 2);
  if (!(growth <= most_growth)) return std::nullopt;
  return static_cast<std::size_t>(std::ceil(growth * static_cast<double>(samples)));
}

}  // namespace spbench
