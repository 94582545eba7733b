#pragma once

#include <functional>
#include <optional>

#include "measure/last_format.hpp"
#include "measure/limits.hpp"
#include "measure/reorderings.hpp"
#include "measure/result_file.hpp"
#include "mpi/partition.hpp"

namespace spbench {

/// What the cases on one matrix have in common.
struct Bench {
  const Matrix& matrix;
  const OperandSource& operands;
  const Compiler& compiler;
  const RunOptions& options;
  Observer& observer;
  /// Sees each right result.
  std::function<void(const CaseResult&)> on_result;
  Matrix* expendable = nullptr;  ///< The matrix, if nothing needs it after these cases.
  const mpi::Partition* partition = nullptr;  ///< If the matrix is one rank's part of a larger one.

  // What one case leaves for the next.
  Reorderings reorderings{};
  KeptReferences references{};
  KeptPasses passes{};
  std::optional<LastFormat> last_format{};  ///< Once only its cases remain.

  const Ranks& ranks() const { return ranks_for(options.mpi); }
};

}  // namespace spbench
