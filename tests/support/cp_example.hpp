// Small tensors and starting models, with the results that pyttb 1.8's `cp_als` gives for them.
#pragma once

#include <string>
#include <vector>

#include "base/index.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {

struct CpExample {
  std::vector<Index> sizes;
  Index lines;
  Index rank;
  int iterations;
  double fit;
  double largest_weight;

  /// Writes x.tns and start.txt, and returns the arguments of `run` that use them. The last slice
  /// of every mode is empty, and some lines repeat.
  std::string write_to(const Sandbox& box) const;
};

std::vector<CpExample> cp_examples();

}  // namespace spbench::test
