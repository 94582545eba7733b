#pragma once

#include <functional>

#include "dense/operand.hpp"
#include "jit/compiler.hpp"
#include "measure/last_format.hpp"
#include "measure/reorderings.hpp"
#include "measure/result_file.hpp"
#include "mpi/partition.hpp"
#include "plan/sweep.hpp"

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
  Matrix* expendable = nullptr;  ///< The matrix, if nothing needs it after these cases.
  const mpi::Partition* partition = nullptr;  ///< If the matrix is one rank's part of a larger one.
  mutable Reorderings reorderings{};
  mutable std::optional<LastFormat> last_format{};  ///< Once only its cases remain.

  const Ranks& ranks() const { return ranks_of(options); }
};

/// Packs, compiles, checks and times one case, and hands the completed record, with those of any
/// steps, to `on_done` once the kernel has been released. What goes wrong with the case becomes its
/// status and reason. A repeat of a case that was ok leaves out the first of the two checks.
void run_case(const Bench& bench, const Case& which, Record record, bool is_repeat,
              const std::function<void(std::vector<Record>)>& on_done);

}  // namespace spbench
