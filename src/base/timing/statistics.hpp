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
  /// Holds the true median but for the error rate, whatever the distribution, if the samples
  /// are independent. Empty if even their whole range does not: at 5%, below 6 samples.
  std::optional<Interval> interval;
};

inline constexpr double usual_error_rate = 0.05;
inline constexpr int fewest_samples_for_interval = 6;

/// The largest r for which the r-th smallest and r-th largest of n samples miss their median at no
/// more than that rate. 0 if there is none.
std::size_t sign_test_cutoff(std::size_t n, double error_rate);

/// Needs at least one sample.
SampleSummary summarize(std::vector<double> samples, double error_rate = usual_error_rate);

/// Sets the fields that follow from `samples_ms`, but for the rates.
void summarize_samples(Record& record);

/// The median of a field, over the records that have it.
std::optional<double> median_of(const std::vector<Record>& records,
                                std::optional<double> Record::*field);

/// One record from those of a case's rounds: all their samples, an interval over the rounds, and
/// the median of each phase but the compilation. If the last round was not ok, its record.
Record pool_rounds(const std::vector<Record>& rounds);

/// Half the width of the record's interval, as a share of its median.
std::optional<double> relative_spread(const Record& record);

}  // namespace spbench
