#pragma once

#include "results/emitter.hpp"

namespace spbench {

inline constexpr int json_schema = 1;

std::unique_ptr<Emitter> make_json_emitter(const EmitSettings& settings);

/// One record a line, and nothing else.
std::unique_ptr<Emitter> make_json_lines_emitter(const EmitSettings& settings);

}  // namespace spbench
