// The charts of an evaluation beside the speed-ups. Each caption is about the first kernel.
#pragma once

#include <span>
#include <vector>

#include "report/charts.hpp"

namespace spbench::report {

/// Time against k. The comparisons must be in the order of their k.
Chart ranks_chart(std::span<const Comparison* const> widths, const ChartInput& widest);
Chart memory_chart(const ChartInput& input);
Chart setup_chart(const ChartInput& input);
/// The first kernel's scaling, with a line for each subject.
std::vector<Chart> tensor_scaling_charts(const ChartInput& input);
/// A decomposition's objective against the time since its set-up began.
Chart convergence_chart(const Subject& subject, const std::vector<Series>& kernels);

}  // namespace spbench::report
