#pragma once

#include "bench/run/ledger.hpp"

namespace spbench {

/// `run_batch`, with a guard around each case if there is one.
void run_in_process(const Batch& batch, Observer& observer, CaseGuard* guard);

}  // namespace spbench
