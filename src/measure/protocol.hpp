// The one way in which a case is measured, whatever its operation, its device and its ranks.
#pragma once

#include <memory>
#include <span>

#include "base/deadline.hpp"
#include "measure/bench.hpp"
#include "measure/diagnosis.hpp"
#include "measure/distribution.hpp"

namespace spbench {

/// A case that has passed its probe in an earlier round need not take it again.
enum class Probing { needed, passed_before };

/// A kernel must be right for any operands, so it takes the probes. A result need only be what it
/// claims to be, which is much quicker to check.
enum class Wanted { kernel, result };

class Protocol {
 public:
  /// `matrix` is the bench's, or its reordered form. The phases add what they find to `record`. The
  /// case's kernel must do its operation.
  Protocol(Bench& bench, const Matrix& matrix, Case which, Record& record);
  Protocol(const Protocol&) = delete;
  Protocol& operator=(const Protocol&) = delete;

  /// Packs, compiles and assembles. It comes before any other call.
  void prepare();

  /// For a benchmark: probes, samples in turn with the limits, and checks.
  void run(Probing probing);
  void release_kernels();

  // For the library's caller, who wants no record.
  /// The median milliseconds of a few calls, with no check.
  double time_briefly();
  /// Checks one call with the bench's operands. If that fails, the record says why.
  bool verify(Wanted wanted);
  const SparseKernel& only_kernel() const { return workload_->kernels().front(); }

  // For a case that is ok.
  CaseResult result() const { return workload_->result(bench_.matrix); }
  /// Turns copies of the whole's record into those of the steps.
  void record_steps(std::span<Record> steps) const;

 private:
  void build();
  void pack(SparseKernel& kernel);
  void take_last_format(SparseKernel& kernel);
  void describe(const SparseKernel& kernel);
  void compile(SparseKernel& kernel);
  void assemble();
  void analyse(SparseKernel& kernel);
  void unpin_if_it_varies_the_team();
  void unpin();
  bool passes_probes();
  void diagnose(const Diagnosis& diagnosis);
  void measure();
  bool passes(const OperandSource& source, Trial trial);

  Bench& bench_;
  const Case case_;
  Record& record_;
  const Deadline deadline_;
  const Backend& backend_;
  const Variant entry_;
  CaseThreads threads_;
  const CaseContext context_;
  std::unique_ptr<Distribution> distribution_;
  std::unique_ptr<Workload> workload_;
};

}  // namespace spbench
