// Each case's time or other metric over the values of a label, such as the commits, and the steps
// in it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "results/judge/metric.hpp"
#include "results/saved_results.hpp"

namespace spbench::report {

struct TrendPoint {
  std::size_t place;  ///< Among the label's values.
  double value;       ///< The median, if several runs have that value.
  double noise;       ///< The narrower half of its interval, as a share.
  const Record* record;
};

struct Step {
  std::size_t point;  ///< The first one on the new level.
  double before;
  double after;
};

/// A step is a change of level that the next point confirms, or that is at the very last point. It
/// must pass both 5% and the scatter of the case's own history. The values must be above 0.
/// If they are exact, every change is a step.
std::vector<Step> find_steps(std::span<const TrendPoint> points, bool are_exact = false);

struct CaseTrend {
  std::vector<TrendPoint> points{};
  std::vector<Step> steps{};
  std::map<std::size_t, const Record*> faults{};  ///< Where it was wrong or failed.
  std::string job{};  ///< Such as " cc=clang", if that tells it from other runs of the case.
};

struct Trend {
  /// The key `time` needs no label. Throws InputError if no record has the label or the metric.
  /// `files` must outlive it.
  Trend(const std::vector<SavedResults>& files, std::string label_key, Metric followed = {});

  std::string key;
  Metric metric;
  /// In numerical order if all are numbers, and otherwise in the order in which they were first
  /// run.
  std::vector<std::string> values;
  /// By processor and by the case's name. Hosts, compilers and builds may change along a trend.
  std::map<std::string, std::map<std::string, CaseTrend>> cases;
  std::size_t unlabelled = 0;

  /// The files with only the last value's records that name a kernel, as Google Benchmark's do not.
  std::vector<SavedResults> latest_of(const std::vector<SavedResults>& files) const;
};

}  // namespace spbench::report
