// Takes a case's kernels from the matrix to a probed callable, and times each phase on the way.
#pragma once

#include "bench/measure/bench.hpp"
#include "results/detail.hpp"
#include "spbench/prepare.hpp"

namespace spbench {

/// A case that has passed its probes in an earlier round need not take them again.
enum class Probing { needed, passed_before };

/// A kernel has failed a probe. Under --mpi, every process throws the same.
struct FailedProbe {
  CheckResult verdict;
};

/// A rival has turned out to keep its own clock, so it takes no probes and no workload.
struct TimesItself {
  std::shared_ptr<Harness> harness;
};

class Preparation {
 public:
  /// The phases add what they find to `record`. The case's kernel must do its operation.
  Preparation(Bench& own_bench, const Matrix& own_matrix, Case own_case, Record& record,
              Probing probing);

  /// Packs, compiles, assembles and probes the case's kernel for a matrix that outlives it. A
  /// workload's second kernel needs a `label`, such as "backward:", for its words in the record.
  /// Throws FailedProbe, TimesItself, and what a Kernel throws.
  std::unique_ptr<Harness> prepare(const Matrix& source, const std::string& label = {});

  /// The same in two steps, for a workload that makes its kernels' inputs from this one.
  SparseInput input_from(const Matrix& source);
  std::unique_ptr<Harness> prepare(const SparseInput& input, const Problem& own_problem,
                                   const std::string& label);

  // The steps for a kernel without dense operands, which has no harness and takes no probes.

  /// The matrix with the bench's partner. Throws as `input_for` does.
  SparseInput contract();
  /// Packs, compiles and assembles.
  std::shared_ptr<Kernel> prepare_alone(const SparseInput& input);
  /// Has a library or a plugin prepare itself. A Team must be alive.
  Kernel::Analysis analyse(Kernel& kernel, const Call& example, const std::string& label);
  /// Makes the calls, if the kernel is one that might replace the team's threads.
  void unpin_if_it_varies(const Team& team, const std::function<void()>& make_calls);

  // For the work that a workload does by itself.
  void time_packing(const std::function<void()>& work);
  void time_assembly(const std::function<void()>& work);
  void describe(const std::string& words) { add_detail(record_, words); }
  /// Throws OutOfMemory unless they fit.
  void require_memory(double bytes) const;

  const Problem& problem() const { return which.problem; }
  const CaseThreads& threads() const { return threads_; }
  const std::vector<std::shared_ptr<Kernel>>& kernels() const { return kernels_; }

  Bench& bench;
  const Matrix& matrix;  ///< The bench's, or its reordered form.
  const Case which;
  const Deadline deadline;

 private:
  void pack(const SparseInput& input, const Problem& own_problem);
  void take_last_format(const SparseProbes& probes);
  Kernel& add_kernel(KernelParts planned);
  /// Records the format of the last kernel, and compiles it.
  Kernel& compile_packed(const std::string& label);
  void compile(Kernel& kernel);
  Kernel::Analysis analyse(Harness& harness, const std::string& label);

  void unpin();
  Harness::Use harness_use() const {
    return which.op->is_algorithm() ? Harness::Use::probes : Harness::Use::all;
  }

  Record& record_;
  Probing probing_;
  const Backend& backend_;
  CaseThreads threads_;
  std::vector<std::shared_ptr<Kernel>> kernels_;
};

}  // namespace spbench
