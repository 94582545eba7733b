#pragma once

#include <functional>
#include <optional>

#include "bench/limits/limits.hpp"
#include "bench/measure/last_format.hpp"
#include "bench/measure/reorderings.hpp"
#include "data/dense/result_entries.hpp"
#include "data/mpi/partition.hpp"
#include "data/tensor/contraction.hpp"

namespace spbench {

/// The options of a run that say how its cases are measured.
struct MeasureOptions {
  SamplingOptions sampling{};
  Binding binding = Binding::close;
  std::optional<double> timeout_seconds{};
  int rounds = 1;
  std::uint64_t seed = 1;
  bool counters = false;
  bool uses_cache = true;
  std::string python{};
};

/// What the cases on one matrix have in common.
struct Bench {
  const Matrix& matrix;
  const OperandSource& operands;
  const Compiler& compiler;
  MeasureOptions options;
  Observer& observer;
  /// Sees the first right result, and is then reset.
  std::function<void(const CaseResult&)> on_result;
  Matrix* expendable = nullptr;  ///< The matrix, if nothing needs it after these cases.
  const mpi::Partition* partition = nullptr;  ///< If the matrix is one process's part of a whole.

  Partner partner{};

  // What one case leaves for the next.
  std::shared_ptr<Contraction> contraction{};
  std::optional<double> contraction_ms{};
  Reorderings reorderings{};
  KeptReferences references{};
  KeptPasses passes{};
  std::optional<LastFormat> last_format{};  ///< Once only its cases remain.

  const Processes& processes() const {
    return partition != nullptr ? Processes::world() : Processes::alone();
  }
};

}  // namespace spbench
