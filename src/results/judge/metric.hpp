#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/timing/statistics.hpp"
#include "spbench/record.hpp"

namespace spbench {

/// The field of the record that is judged: a time, a size or a rate.
class Metric {
 public:
  Metric() = default;
  /// Throws InputError, with the fields that would do.
  explicit Metric(std::string name);

  static std::vector<std::string> names();
  const std::string& name() const { return name_; }
  bool is_rate() const;
  /// Every run gives the same value.
  bool is_exact() const { return name_ == "format_bytes"; }

  std::optional<double> of(const Record& record) const;

  /// The logarithm of a value, signed so that more is worse.
  double cost(double value) const;

  /// How far down and up the cost could be off, going by the record's own samples.
  std::optional<Interval> uncertainty(const Record& record) const;

 private:
  std::string name_ = "compute_ms";
};

}  // namespace spbench
