#pragma once

#include "backends/cpu/cpu_executor.hpp"
#include "check/check.hpp"
#include "measure/run_case.hpp"
#include "timing/streaming.hpp"

namespace spbench {

/// A kernel and the matrix that it multiplies, as far as they have been made.
struct LoadedKernel {
  Case which;
  std::string detail_prefix{};  ///< For the words of its detail that the record lacks.
  std::shared_ptr<PackedMatrix> packed{};
  std::unique_ptr<Routine> routine{};
  std::unique_ptr<CpuExecutor> executor{};
};

/// One case on its way from the matrix to its record. This has the phases that every operation
/// goes through, which add their times to the record. Each pins its own Team, since the compiler
/// and the check run in between, unpinned and on other thread counts.
class Trial {
 public:
  /// `source` is the bench's matrix, or its reordered form.
  Trial(const Bench& on_bench, const Matrix& source, const Case& which, Record& into);
  virtual ~Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  virtual void run(bool is_repeat) = 0;
  virtual void release_kernels() = 0;

  // For a case that is ok.
  virtual EntryView result() const = 0;
  /// Turns copies of the whole's record into those of the steps.
  virtual void record_steps(std::span<Record> /*steps*/) const {}

 protected:
  Team pin_team() const { return {problem.threads, binding_}; }

  /// `require_room` sees the plan and the bytes that it and its executor need.
  void pack(LoadedKernel& kernel, const Matrix& source,
            const std::function<void(const PackedMatrix&, double bytes)>& require_room);
  /// Adds a packed matrix's size and choices to the record.
  void describe(const PackedMatrix& packed, const std::string& detail_prefix = "");
  /// Also says whether the CPU kernel gets a copy of the operand.
  void describe(const LoadedKernel& kernel);
  void compile(LoadedKernel& kernel);
  void assemble(LoadedKernel& kernel, Bytes& operand, Bytes& result);
  /// Call it after making the dense matrices, so that a library knows how much memory is left.
  void prepare(LoadedKernel& kernel);
  /// `call` makes one call of a plugin.
  void unpin_if_it_varies_the_team(const std::function<void(const Team&)>& call);

  /// Null unless the options ask for cold caches.
  Evict evictor() const;
  void warn_of_placement(const Team& team) const;
  /// Leaves out the words that it has already.
  void add_detail(const std::string& words, const std::string& prefix = "");
  void reject(std::string reason);
  /// Records a check's verdict, and returns whether it was right.
  bool accept(const CheckResult& verdict, Strictness strictness);
  /// Of SpMV or SpMM.
  EntryView product_entries(const ResultView& view) const;

  const Bench& bench;
  const Matrix& matrix;
  const Variant& variant;
  const Problem& problem;
  Record& record;

 private:
  void unpin();

  Binding binding_;
};

/// Adds to a phase that may have no time yet.
void add_time(std::optional<double>& phase, double ms);

/// Sets the times, and the rates for that many useful operations and bytes in a call.
void record_times(Samples samples, double operations, Index bytes, Record& record);

/// The useful operations in one SpMV or SpMM.
double product_operations(const Matrix& matrix, const Problem& problem);

/// The arrays that a kernel reads of its matrix.
Traffic matrix_traffic(const PackedMatrix& packed);

std::unique_ptr<Trial> make_product_trial(const Bench& bench, const Matrix& matrix,
                                          const Case& which, Record& record);
std::unique_ptr<Trial> make_mul_trial(const Bench& bench, const Matrix& matrix, const Case& which,
                                      Record& record);
std::unique_ptr<Trial> make_gcn_trial(const Bench& bench, const Matrix& matrix, const Case& which,
                                      Record& record);
std::unique_ptr<Trial> make_distributed_trial(const Bench& bench, const Matrix& matrix,
                                              const Case& which, Record& record);
std::unique_ptr<Trial> make_cuda_trial(const Bench& bench, const Matrix& matrix, const Case& which,
                                       Record& record);

}  // namespace spbench
