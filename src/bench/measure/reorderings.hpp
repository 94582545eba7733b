#pragma once

#include <map>
#include <string>

#include "data/order/reorder.hpp"

namespace spbench {

/// The orderings of one matrix. Each is found once, and only the one in use is held as a matrix.
class Reorderings {
 public:
  struct Reordered {
    const Matrix& matrix;      ///< Valid until another ordering is asked for.
    std::optional<double> ms;  ///< Of finding it and applying it, the first time.
  };

  /// Throws Unsupported, ResourceError and KernelError.
  Reordered get(const Matrix& source, Reorder method);

 private:
  struct Found {
    order::Reordering reordering;
    double ms;
  };

  std::map<Reorder, Found> found_;
  std::string source_fingerprint_;
  Reorder applied_ = Reorder::none;
  Matrix matrix_;
};

}  // namespace spbench
