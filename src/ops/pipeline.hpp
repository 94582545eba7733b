// A workload that is a list of stages: sparse kernels and dense calls. The stages are timed inside
// the same calls as the whole, so each finds the caches as the one before left them.
#pragma once

#include <functional>
#include <vector>

#include "ops/workload.hpp"

namespace spbench {

struct Stage {
  std::size_t step;  ///< The step whose record it counts in. Several stages may share one.
  std::function<void()> run;
  Traffic traffic;
  double flops = 0;
  bool counts_in_whole = true;  ///< False if no other stage needs its result.
};

class Pipeline : public Workload {
 public:
  double time_calls(Index calls) final;
  Cost measure_cost(const TimeLimit& time_limit) final;
  std::span<const StepOutcome> steps() const final { return outcomes_; }

 protected:
  explicit Pipeline(std::size_t step_count) : outcomes_(step_count) {}

  void add_stage(Stage stage) { stages_.push_back(std::move(stage)); }
  const std::vector<Stage>& stages() const { return stages_; }
  /// Notes the error that a check has found in one of a step's stages.
  void note_error(std::size_t step, double error);

 private:
  std::vector<Stage> stages_;
  std::vector<StepOutcome> outcomes_;
};

}  // namespace spbench
