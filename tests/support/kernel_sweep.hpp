#pragma once

#include <vector>

#include "support/cases.hpp"

namespace spbench::test {

struct SweepSetting {
  Dtype dtype;
  Index k;
  int threads;
  int vector_bytes;
  IndexWidth index;
  Layout layout;
  bool transposes_a;
  bool transposes_b;
  bool fits_cache;
};

/// Takes every registered kernel through each setting, on awkward matrices.
void sweep_kernels(const std::vector<SweepSetting>& settings);

}  // namespace spbench::test
