#pragma once

#include <vector>

#include "results/judge/judgement.hpp"
#include "spbench/observer.hpp"

namespace spbench {

/// Judges saved results. Each record of a case counts as one run of it.
/// Throws InputError if an input has changed.
Judgement compare(const std::vector<Record>& before, const std::vector<Record>& after,
                  const JudgeOptions& options, Observer& observer);

}  // namespace spbench
