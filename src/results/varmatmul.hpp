#pragma once

#include "results/emitter.hpp"

namespace spbench {

/// The twelve columns of varmatmul.py, a TACO benchmark script, as CSV. A is the result, B the
/// tensor and c the operand. A case that was not timed has its times empty.
std::unique_ptr<Emitter> make_varmatmul_emitter(const EmitSettings& settings);

/// What that script ran: level formats on one thread, compiled afresh.
void set_varmatmul_defaults(RunOptions& options);

}  // namespace spbench
