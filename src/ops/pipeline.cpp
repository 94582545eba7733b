#include "ops/pipeline.hpp"

#include <algorithm>
#include <utility>

#include "base/stopwatch.hpp"

namespace spbench {

double Pipeline::time_calls(Index calls) {
  for (StepOutcome& outcome : outcomes_) outcome.batches_ms.push_back(0);
  const Stopwatch time;
  double elapsed = 0;
  double whole_ms = 0;
  for (Index call = 0; call < calls; ++call) {
    for (const Stage& stage : stages_) {
      stage.run();
      const double earlier = std::exchange(elapsed, time.elapsed_ms());
      outcomes_[stage.step].batches_ms.back() += elapsed - earlier;
      if (stage.counts_in_whole) whole_ms += elapsed - earlier;
    }
  }
  return whole_ms;
}

Cost Pipeline::measure_cost(const TimeLimit& time_limit) {
  for (StepOutcome& outcome : outcomes_) outcome.cost = {};
  Cost whole;
  for (const Stage& stage : stages_) {
    const Cost cost{stage.flops, stage.traffic.bytes(), time_limit(stage.traffic)};
    outcomes_[stage.step].cost += cost;
    if (stage.counts_in_whole) whole += cost;
  }
  return whole;
}

void Pipeline::note_error(std::size_t step, double error) {
  outcomes_[step].error = std::max(outcomes_[step].error, error);
}

}  // namespace spbench
