#pragma once

#include <fmt/format.h>

#include "bench/check/check.hpp"
#include "bench/check/dense_operand.hpp"
#include "bench/check/kept_references.hpp"
#include "kernels/backends/backend.hpp"

namespace spbench {

/// Which operands a result is checked for.
struct Trial {
  Strictness strictness = Strictness::rounding;
  std::size_t number = 0;  ///< Among the sparse probes.

  /// Of the right answer among the KeptReferences.
  std::string key(const std::string& work, std::size_t mode = 0) const {
    return fmt::format("{}/{}/{}/{}", work, static_cast<int>(strictness), number, mode);
  }
};

/// Checks one call's result, and keeps nothing.
CheckResult check_call(const Primitive& primitive, const ReferenceInput& input,
                       const ResultView& result);

/// A kernel with operands and results of its own, so that it can be tried, timed and checked.
class Harness {
 public:
  /// For the probes alone, the outputs take turns in one result.
  enum class Use { all, probes };

  /// What the constructor and `allocate_results` will allocate.
  static double bytes_needed(const KernelParts& planned, Use use = Use::all);

  /// The kernel must be packed. Kernels with the same `work` have the same right answers, and share
  /// them through `references`, which must outlive the object. With no `work`, nothing is kept.
  Harness(std::shared_ptr<Kernel> kernel, KeptReferences& references, std::string work);

  /// Once the kernel is assembled. The results start poisoned.
  void allocate_results(const Team& team, Use use = Use::all);

  const std::shared_ptr<Kernel>& kernel() const { return kernel_; }
  std::span<DenseOperand> operands() { return operands_; }
  const std::vector<Output>& outputs() const { return outputs_; }
  // By an output's position.
  const Call& call(std::size_t output) const { return calls_[output]; }
  Bytes& result(std::size_t output) { return results_[output]; }
  ResultView view(std::size_t output) const;

  void write_operands(const OperandSource& source, const Team& team);
  void poison(const Team& team);

  /// Computes every output in turn.
  void call_all() {
    for (const Call& call : calls_) (*kernel_)(call);
  }

  /// Does that several times, for a clock. The operands must not change between two of these.
  void repeat_all(Index count) { kernel_->repeat(calls_, count); }

  /// Of the last calls, which had their operands from `source`. No Team may be alive.
  CheckResult check(const OperandSource& source, Trial trial, const CaseThreads& threads);

  /// Tries the exact probe and then the sparse ones, up to the first fault.
  CheckResult probe(const SparseProbes& sparse_probes, const CaseThreads& threads,
                    const Deadline& deadline = {});

 private:
  CheckResult check_outputs(Range outputs, const OperandSource& source, Trial trial,
                            const CaseThreads& threads);
  CheckResult check_output(std::size_t output, Trial trial);

  std::shared_ptr<Kernel> kernel_;
  KeptReferences& references_;
  std::string work_;
  std::vector<Output> outputs_;
  std::vector<DenseOperand> operands_;
  std::vector<const void*> stored_operands_;
  std::vector<Bytes> results_;
  std::vector<Call> calls_;
};

}  // namespace spbench
