#pragma once

#include "report/charts.hpp"

namespace spbench::report {

/// How all the kernels did on one comparison.
class ComparisonSection {
 public:
  explicit ComparisonSection(const Comparison& comparison);

  /// Which kernel to use, in a few lines.
  Answer advice() const;
  /// As an appendix to a report on one kernel, it has no charts, and little of it goes into LaTeX.
  Section section(bool is_appendix) const;

 private:
  std::string exceptions() const;
  void add_figures(Section& section) const;

  const Comparison& comparison_;

  std::vector<Standing> standings_;
};

}  // namespace spbench::report
