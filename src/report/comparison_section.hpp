#pragma once

#include "report/charts.hpp"

namespace spbench::report {

/// How all the kernels did on one comparison.
class ComparisonSection {
 public:
  /// `focus` is a kernel that the charts must draw, or empty.
  ComparisonSection(const Comparison& comparison, std::string focus);

  /// Which kernel to use, in a few lines.
  Answer advice() const;
  Section section() const;

 private:
  std::string exceptions() const;
  void add_figures(Section& section) const;

  const Comparison& comparison_;
  std::string focus_;
  std::vector<Standing> standings_;
};

}  // namespace spbench::report
