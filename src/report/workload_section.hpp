#pragma once

#include "report/charts.hpp"

namespace spbench::report {

/// How all the kernels did on one workload.
class WorkloadSection {
 public:
  /// `focus` is a kernel that the charts must draw, or empty.
  WorkloadSection(const Workload& workload, std::string focus);

  /// Which kernel to use, in a few lines.
  Answer advice() const;
  Section section() const;

 private:
  std::string exceptions() const;
  void add_figures(Section& section) const;

  const Workload& workload_;
  std::string focus_;
  std::vector<Standing> standings_;
};

}  // namespace spbench::report
