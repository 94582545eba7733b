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
  void compile(Kernel& kernel);
  Kernel::Analysis analyse(Harness& harness, const std::string& label);
  void unpin_if_it_varies_the_team(Harness& harness);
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
