#pragma once

#include <optional>
#include <vector>

#include "spbench/record.hpp"

namespace spbench {

struct Interval {
  double low;
  double high;
};

struct SampleSummary {
  double min;
  double median;
  /// Holds the true median with at least 95% confidence, whatever the distribution, if the samples
  /// are independent. Empty below 6 samples, where even their whole range gives less.
  std::optional<Interval> interval;
};

inline constexpr int fewest_samples_for_interval = 6;

/// Needs at least one sample.
SampleSummary summarize(std::vector<double> samples);

/// Sets the fields that follow from `samples_ms`, but for the rates.
void summarize_samples(Record& record);

/// One record from those of a case's rounds: all their samples, and the median of each phase but
/// the compilation. If the last round was not ok, its record.
Record pool_rounds(const std::vector<Record>& rounds);

/// Half the width of the record's interval, as a share of its median.
std::optional<double> relative_spread(const Record& record);

}  // namespace spbench
