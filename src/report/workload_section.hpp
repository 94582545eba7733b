#pragma once

#include "report/standings.hpp"

namespace spbench::report {

/// A workload's part of the page, as markup.
class WorkloadSection {
 public:
  WorkloadSection(const Workload& workload, std::string baseline);

  /// Which kernel to use, in a few lines.
  std::string advice() const;
  std::string winners() const;
  std::string all_times() const;
  std::string figures() const;

 private:
  std::string exceptions() const;

  const Workload& workload_;
  std::string baseline_;
  std::vector<Standing> standings_;
};

}  // namespace spbench::report
