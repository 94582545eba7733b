#pragma once

#include <functional>

#include "bench/dense_form.hpp"
#include "bench/operand.hpp"
#include "bench/sweep.hpp"
#include "jit/compiler.hpp"

namespace spbench {

/// What the cases on one matrix share.
struct Bench {
  const Matrix& matrix;
  const Operand& operand;
  const Compiler& compiler;
  const RunOptions& options;
  Observer& observer;
  /// Sees each right result.
  std::function<void(const Case&, const ResultView&)> on_result;
};

/// Packs, compiles, checks and times one case, completes its record and hands it to the observer.
/// What goes wrong with the case becomes its status and reason.
void run_case(const Bench& bench, const Case& which, Record& record);

}  // namespace spbench
