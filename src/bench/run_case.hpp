#pragma once

#include <functional>

#include "bench/operand.hpp"
#include "bench/reorderings.hpp"
#include "bench/result_file.hpp"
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
  std::function<void(const CaseResult&)> on_result;
  mutable Reorderings reorderings{};
};

/// Packs, compiles, checks and times one case, and hands the completed record, with those of any
/// steps, to `on_done` once the kernel has been released. What goes wrong with the case becomes its
/// status and reason. A repeat of a case that was ok leaves out the first of the two checks.
void run_case(const Bench& bench, const Case& which, Record record, bool is_repeat,
              const std::function<void(std::vector<Record>)>& on_done);

}  // namespace spbench
