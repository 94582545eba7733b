#pragma once

#include <string>
#include <utility>
#include <vector>

namespace spbench::report {

struct Axis {
  std::string title;
  double low = 0;
  double high = 1;
  bool is_logarithmic = false;
  std::vector<std::pair<double, std::string>> ticks{};
  bool has_words = false;  ///< Its ticks may wrap. Numbers are thinned out instead.

  /// From 0 at `low` to 1 at `high`, and no further.
  double fraction(double value) const;
};

/// From 0.
Axis linear_axis(std::string title, double high, const std::string& unit = "");
/// From a round number below `low`.
Axis span_axis(std::string title, double low, double high);
/// Logarithmic, with powers of two as ticks.
Axis ratio_axis(std::string title, double low, double high);
/// Logarithmic, with round decimal numbers as ticks.
Axis decimal_axis(std::string title, double low, double high);

}  // namespace spbench::report
