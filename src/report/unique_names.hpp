#pragma once

#include <set>
#include <string>

namespace spbench::report {

/// Names that are safe for a file and for LaTeX.
class UniqueNames {
 public:
  /// "spmv f64 speed-up" becomes spmv-f64-speed-up, and the next time spmv-f64-speed-up-2.
  std::string take(const std::string& words);

 private:
  std::set<std::string> taken_;
};

}  // namespace spbench::report
