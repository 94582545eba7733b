// Each gives an SVG, or nothing if the results cannot show it.
#pragma once

#include <span>

#include "report/plot.hpp"
#include "report/standings.hpp"

namespace spbench::report {

struct ChartInput {
  std::span<const Subject> subjects;
  std::vector<Series> kernels;  ///< Those that are drawn.
  std::string baseline;
};

std::string speed_up_chart(const ChartInput& input);
std::string limit_chart(const ChartInput& input);
std::string phase_chart(const ChartInput& input);

/// The geometric mean over the subjects.
std::string scaling_chart(const ChartInput& input);

/// Dolan and Moré's performance profile.
std::string profile_chart(const ChartInput& input, const std::vector<Standing>& standings);

}  // namespace spbench::report
