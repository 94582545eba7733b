#pragma once

#include "results/emitter.hpp"

namespace spbench {

/// The twelve columns of varmatmul.py, a TACO benchmark script, as CSV. A is the result, B the
/// tensor and c the operand. A case that was not timed has its times empty.
std::unique_ptr<Emitter> make_varmatmul_emitter(const EmitSettings& settings);

}  // namespace spbench
