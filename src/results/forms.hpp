// The forms in which `run` writes its records. emitter.cpp gives them their names.
#pragma once

#include "results/emitter.hpp"

namespace spbench {

/// For each matrix its shape, then for each comparison a table and who won.
std::unique_ptr<Emitter> make_table_emitter(const EmitSettings& settings);
std::unique_ptr<Emitter> make_markdown_emitter(const EmitSettings& settings);

std::unique_ptr<Emitter> make_csv_emitter(const EmitSettings& settings);

inline constexpr int json_schema = 1;
std::unique_ptr<Emitter> make_json_emitter(const EmitSettings& settings);
/// One record a line, and nothing else.
std::unique_ptr<Emitter> make_json_lines_emitter(const EmitSettings& settings);

/// The twelve columns of varmatmul.py, a TACO benchmark script, as CSV. A is the result, B the
/// tensor and c the operand. A case that was not timed has its times empty.
std::unique_ptr<Emitter> make_varmatmul_emitter(const EmitSettings& settings);

// Other tools read these to follow a benchmark over time. They hold only the cases that were timed.

/// Google Benchmark's JSON, as its compare.py reads it.
std::unique_ptr<Emitter> make_gbench_emitter(const EmitSettings& settings);
/// The Bencher Metric Format.
std::unique_ptr<Emitter> make_bencher_emitter(const EmitSettings& settings);
/// github-action-benchmark's `customSmallerIsBetter`.
std::unique_ptr<Emitter> make_gh_action_emitter(const EmitSettings& settings);

}  // namespace spbench
