#pragma once

#include <vector>

#include "bench/measure/bench.hpp"
#include "bench/run/event.hpp"

namespace spbench {

struct OwedCase {
  Case which;
  Record record;   ///< As it starts.
  int rounds_run;  ///< By an earlier worker process.
};

/// Runs the cases on one matrix in as many rounds as the options say.
void run_rounds(Bench& bench, std::vector<OwedCase> cases, const EventObserver& events);

/// The order of the cases in a round. With several rounds it is shuffled. With one, a user's
/// plugins come last, so that a crash costs no second load.
std::vector<std::size_t> round_order(const std::vector<Case>& cases, int round,
                                     const MeasureOptions& options);

}  // namespace spbench
