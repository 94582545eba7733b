#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/choices.hpp"
#include "base/timing/statistics.hpp"
#include "results/judge/metric.hpp"

namespace spbench {

/// The gravest first.
enum class Verdict { wrong, slower, missing, inconclusive, faster, same, added };

inline Choices<Verdict> choices(Verdict /*tag*/) {
  return {{"wrong", Verdict::wrong},     {"slower", Verdict::slower},
          {"missing", Verdict::missing}, {"inconclusive", Verdict::inconclusive},
          {"faster", Verdict::faster},   {"same", Verdict::same},
          {"new", Verdict::added}};
}

struct JudgeOptions {
  Metric metric{};
  double threshold_percent = 5;
  bool allows_missing = false;
  bool is_strict = false;  ///< An inconclusive case fails.

  /// The change of cost that counts.
  double threshold() const;
};

/// How much the cost has risen, as the logarithm of a ratio.
struct Change {
  double estimate = 0;
  std::optional<Interval> interval;
};

struct CaseVerdict {
  std::string name;
  Verdict verdict = Verdict::inconclusive;
  std::optional<double> old_value{};  ///< The median over the runs.
  std::optional<double> new_value{};
  std::optional<double> ratio{};  ///< New over old.
  std::optional<Interval> interval{};
  std::string note{};
};

struct Judgement {
  JudgeOptions options;
  std::vector<CaseVerdict> cases{};
  std::string method{};  ///< A sentence on what the verdicts rest on.

  std::size_t count(Verdict verdict) const;
  bool fails(Verdict verdict) const;
  bool has_failure() const;
};

/// `slower` or `faster` if the whole interval lies beyond `limit`, and else `same` if it rules out
/// a slowdown beyond the threshold.
Verdict classify(const Change& change, double threshold, double limit);

CaseVerdict describe_change(const std::string& name, const std::vector<double>& old_values,
                            const std::vector<double>& new_values, const Change& change,
                            const Metric& metric);

/// How many samples would bring the interval clear of the threshold if the estimate held, given
/// that `samples` did not. Empty if it would take too many to be worth asking for.
std::optional<std::size_t> samples_to_settle(const Change& change, double threshold,
                                             std::size_t samples);

}  // namespace spbench
