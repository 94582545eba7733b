// The charts that show where the time goes.
#pragma once

#include "report/charts.hpp"

namespace spbench::report {

// These two have a bar for each subject's winner, its baseline and the kernel in focus.
Chart phase_chart(const ChartInput& input);
Chart bound_chart(const ChartInput& input);

Chart roofline_chart(const ChartInput& input);

}  // namespace spbench::report
