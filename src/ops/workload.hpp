// An operation on one matrix, in the form that the measuring protocol drives.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "check/check.hpp"
#include "check/kept_references.hpp"
#include "dense/dense_operand.hpp"
#include "dense/result_entries.hpp"
#include "spbench/record.hpp"

namespace spbench {

/// What a workload is made from. All of it outlives the workload.
struct CaseContext {
  const Matrix& matrix;
  const Variant& variant;  ///< The operation's own entry for the case's kernel.
  const Problem& problem;
  const RunOptions& options;
  const CaseThreads& threads;
  KeptReferences& references;
  std::string work;  ///< Equal for the cases on this matrix that have the same right answer.
};

/// A sparse kernel that a workload calls. The protocol packs it and gives it its executor.
struct SparseKernel {
  const Matrix* matrix = nullptr;
  std::string detail_prefix{};  ///< For the words of its detail that the record lacks.
  std::shared_ptr<PackedMatrix> packed{};
  std::unique_ptr<Executor> executor{};
};

/// What one call, or one step of it, has to do.
struct Cost {
  double flops = 0;
  Index bytes = 0;
  double limit_ms = 0;
  std::optional<double> gather_limit_ms{};

  void operator+=(const Cost& other) {
    flops += other.flops;
    bytes += other.bytes;
    limit_ms += other.limit_ms;
  }
};

/// One of the parts of a pipeline that get a record each.
struct StepOutcome {
  std::vector<double> batches_ms;  ///< For each batch of calls, sampled or not.
  Cost cost;
  double error = 0;
};

/// Which operands a result is checked for.
struct Trial {
  Strictness strictness = Strictness::rounding;
  std::size_t number = 0;  ///< Among the sparse probes.
  /// A workload of several steps then checks only what its final result claims, and not each step.
  bool skips_steps = false;

  /// Of the right answer among the KeptReferences.
  std::string key(const std::string& work) const {
    return work + '/' + std::to_string(static_cast<int>(strictness)) + '/' + std::to_string(number);
  }
};

/// Returns the milliseconds that the device needs just to move these bytes.
using TimeLimit = std::function<double(const Traffic&)>;

/// The functions are listed in the order of their first calls.
class Workload {
 public:
  Workload() = default;
  virtual ~Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  /// Makes any matrices of its own, which counts as packing. Returns words for the record's detail.
  virtual std::string build() { return {}; }
  virtual std::span<SparseKernel> kernels() = 0;
  /// Throws unless its dense arrays fit beside the bytes that this kernel needs.
  virtual void require_memory(const PackedMatrix& planned, double kernel_bytes) const = 0;

  virtual void allocate_operands() = 0;
  virtual std::span<DenseOperand> operands() = 0;
  /// Makes the output, and assembles each kernel.
  virtual void assemble(const Team& team) = 0;
  /// The operands with which a right kernel gives an exact result.
  virtual const OperandSource& probe() const { return probe_operands(); }
  /// Those to try after it, each with one call. A workload whose call cannot take them gives none,
  /// and tries its own while it checks the first probe. Every rank must call it.
  virtual SparseProbes sparse_probes() { return {}; }
  /// Puts the operands where a call takes them from.
  virtual void write_operands(const OperandSource& source, const Team& team) = 0;

  /// Returns the milliseconds for all of them.
  virtual double time_calls(Index calls) = 0;
  /// False if a call also does dense work, on threads that a ThreadClock cannot see.
  virtual bool calls_only_its_kernel() const { return false; }
  /// The part of the last `time_calls` in which it exchanged data with other ranks by itself.
  virtual double exchange_ms() const { return 0; }
  virtual void poison(const Team& team) = 0;
  /// Of the last call's result. No Team may be alive.
  virtual CheckResult check(Trial trial) = 0;
  /// The traffic of a call, with the operand read at the matrix's own columns, if that applies.
  virtual std::optional<Traffic> gathering_traffic(const Team& /*team*/) { return std::nullopt; }
  /// It is called again and again between the samples, and may overwrite whatever a call rewrites.
  virtual Cost measure_cost(const TimeLimit& time_limit) = 0;

  // For a case that is ok.
  /// `source` is the matrix before any reordering.
  virtual CaseResult result(const Matrix& source) const = 0;
  /// Adds what only this operation measures. Every rank must call it.
  virtual void complete(Record& /*record*/) const {}
  /// In the order of the operation's steps.
  virtual std::span<const StepOutcome> steps() const { return {}; }
};

/// The arrays that a kernel reads of its matrix.
inline Traffic matrix_traffic(const PackedMatrix& packed) {
  Traffic traffic;
  for (const FormatArray& array : packed.arrays()) {
    if (array.is_read) traffic.read.push_back(array.contents());
  }
  return traffic;
}

}  // namespace spbench
