#pragma once

#include "report/document.hpp"
#include "report/trend.hpp"

namespace spbench::report {

/// A table of the steps and a chart of every case, for one of the trend's processors.
Chapter trend_chapter(const Trend& trend, const std::string& processor);

}  // namespace spbench::report
