// Holds a rival that runs a whole decomposition by itself to whatever it has put out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/system/memory.hpp"
#include "kernels/jit/compiler.hpp"
#include "kernels/kernel.hpp"
#include "kernels/own_timing.hpp"

namespace spbench {

struct RivalVerdict {
  std::optional<std::string> fault{};
  std::optional<double> fit{};
  std::optional<double> log_likelihood{};
  /// What was found right, if anything. Fits that are only plausible prove nothing.
  enum class Proof { none, last_fit, every_product } proof = Proof::none;
};

/// `factors` are the operands that the rival has had. No Team may be alive.
RivalVerdict check_rival(const OwnTiming& report, const KernelParts& rival,
                         const std::vector<const Bytes*>& factors, const Compiler& compiler);

}  // namespace spbench
