// The cases that are one call of one kernel on the CPU.
#pragma once

#include "dense/dense_operand.hpp"
#include "measure/trial.hpp"

namespace spbench {

class SingleKernelTrial : public Trial {
 public:
  SingleKernelTrial(const Bench& on_bench, const Matrix& source, const Case& which, Record& into)
      : Trial(on_bench, source, which, into), kernel{which} {}

  void run(bool is_repeat) override;
  void release_kernels() override { kernel.routine.reset(); }

 protected:
  virtual void pack_matrix();
  virtual void require_room(double other_bytes, double operand_bytes) const;
  /// Puts the operand where a call takes it from.
  virtual void set_operand(const Operand& source, const Team& team) {
    operand->write(source, team);
  }
  /// False if the check must write the operand afresh. A plugin could have made its result right by
  /// changing it.
  virtual bool trusts_operand() const { return !is_users(variant); }
  virtual double time_calls(Index calls, const Team& /*team*/) {
    return kernel.executor->time_calls(calls);
  }
  virtual CheckResult check(Strictness strictness) = 0;
  /// How much of the operand a call must read at least, if it has that much.
  virtual Index operand_bytes_read() const = 0;
  virtual double operations() const = 0;

  std::optional<CaseOperand> operand;
  Bytes output;
  LoadedKernel kernel;

 private:
  bool passes_probe();
  void measure();
  bool passes(const Operand& source, Strictness strictness);
};

/// SpMV and SpMM.
class MatrixProductTrial : public SingleKernelTrial {
 public:
  using SingleKernelTrial::SingleKernelTrial;

  EntryView result() const override { return product_entries(view()); }

 protected:
  void pack_matrix() override;
  CheckResult check(Strictness strictness) override;
  Index operand_bytes_read() const override { return matrix.nnz() * problem.row_bytes(); }
  double operations() const override { return product_operations(matrix, problem); }

 private:
  ResultView view() const { return {output, result_form(*kernel.packed)}; }
};

}  // namespace spbench
