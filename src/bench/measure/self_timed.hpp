#pragma once

#include "bench/check/harness.hpp"
#include "bench/measure/preparation.hpp"
#include "spbench/record.hpp"

namespace spbench {

/// Takes the place of sampling and checking, for a rival that keeps its own clock. It fills in the
/// record, with the status `wrong` if need be. Throws what a Kernel throws.
void record_own_timing(const Preparation& preparation, Harness& harness, Record& record);

}  // namespace spbench
