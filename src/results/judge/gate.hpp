// A sequential sign test on pairs of fresh processes, by a plan that is fixed beforehand.
#pragma once

#include <functional>
#include <vector>

#include "results/judge/evidence.hpp"

namespace spbench {

inline constexpr std::size_t gate_batches = 5;

struct GateOptions {
  std::uint32_t pairs = 20;  ///< In each batch.
  std::uint64_t seed = 0;    ///< Of the order.
};

/// Runs one side once, and gives its records.
using RunSide = std::function<std::vector<Record>(Evidence::Side)>;

/// Throws InputError if the plan could never reach a verdict, or if an input has changed.
Judgement gate(const RunSide& run_side, const GateOptions& plan, const JudgeOptions& options,
               Observer& observer);

}  // namespace spbench
