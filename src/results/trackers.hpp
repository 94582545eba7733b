// The forms that other tools read to follow a benchmark over time. They hold only the cases that
// were timed, each with its median.
#pragma once

#include "results/emitter.hpp"

namespace spbench {

/// Google Benchmark's JSON, as its compare.py reads it.
std::unique_ptr<Emitter> make_gbench_emitter(const EmitSettings& settings);

/// The Bencher Metric Format.
std::unique_ptr<Emitter> make_bencher_emitter(const EmitSettings& settings);

/// github-action-benchmark's `customSmallerIsBetter`.
std::unique_ptr<Emitter> make_gh_action_emitter(const EmitSettings& settings);

}  // namespace spbench
