// From options to the list of cases, which needs no tensor.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/measure/case.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// Those that the options name, or else the one that their other options imply.
std::vector<const Operation*> operations(const RunOptions& options);

/// What `--k` and `--rank` give.
std::vector<Index> widths(const RunOptions& options);

/// What the sweep depends on of a loaded tensor.
struct InputTraits {
  std::size_t order = 0;  ///< 0 if it is not known.
  bool is_complex = false;
};

/// Throws InputError if the options do not suit the input.
/// In running order. Kernels vary fastest, so those that are compared run close in time.
/// A serial kernel always gets a case on one thread, and others only if they were asked for. A
/// kernel on the GPU gets that one alone.
std::vector<Case> expand_sweep(const RunOptions& options, const std::vector<KernelChoice>& kernels,
                               InputTraits input = {});

}  // namespace spbench
