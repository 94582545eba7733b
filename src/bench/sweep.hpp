// From options to the list of cases, which needs no tensor.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/registry.hpp"
#include "spbench/observer.hpp"
#include "spbench/options.hpp"

namespace spbench {

inline constexpr Index default_k = 16;

struct Case {
  Op op = Op::spmv;
  Kernel kernel;
  Problem problem;
};

/// The kernels that --format and --variant select. Throws InputError.
std::vector<Kernel> select_kernels(const RunOptions& options, bool has_compiler,
                                   Observer& observer);

/// What the sweep depends on of a loaded tensor.
struct InputTraits {
  std::size_t order = 0;  ///< 0 if it is not known.
  bool is_complex = false;
};

/// Throws InputError if the options do not suit the input.
/// In running order. Kernels vary fastest, so those that are compared run close in time.
/// A serial kernel always gets a case on one thread, and others only if they were asked for.
std::vector<Case> expand_sweep(const RunOptions& options, const std::vector<Kernel>& kernels,
                               InputTraits input = {});

}  // namespace spbench
