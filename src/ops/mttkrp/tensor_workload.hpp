// The factors, the products and the kernel that `mttkrp` and `cp` both work with.
//
// Under --mpi a rank has some of the entries, and those rows of each factor that they select. Every
// row also has one owner. Owners send a factor's rows to the ranks that use them, and collect the
// sums of a product's rows. Without --mpi the one process owns all its rows, and nothing is copied.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "formats/packed_tensor.hpp"
#include "mpi/operand_exchange.hpp"
#include "ops/workload.hpp"

namespace spbench {

class TensorWorkload : public Workload {
 public:
  explicit TensorWorkload(const CaseContext& context)
      : context_(context), kernel_{&context.matrix} {}

  std::span<SparseKernel> kernels() final { return {&kernel_, 1}; }
  void require_memory(const PackedMatrix& planned, double kernel_bytes) const final;
  void allocate_operands() final;
  std::span<DenseOperand> operands() final { return factors_; }
  void assemble(const Team& team) final;
  const OperandSource& probe() const final;
  void poison(const Team& team) final { kernel_.executor->poison(team); }
  double exchange_ms() const final { return exchange_ms_; }
  Cost measure_cost(const TimeLimit& time_limit) override;

 protected:
  const CaseContext& context() const { return context_; }
  const Problem& problem() const { return context_.problem; }
  const Ranks& ranks() const { return ranks_for(context_.options.mpi); }
  /// The machine epsilon of the case's type.
  double epsilon() const;
  PackedTensor& packed() const { return static_cast<PackedTensor&>(*kernel_.packed); }
  const CooTensor& tensor() const { return packed().tensor(); }

  /// The factors as the kernel reads them.
  std::vector<const Bytes*> local_factors();
  const Axis& owned_rows(std::size_t mode) const;
  Bytes& owned_factor(std::size_t mode) const { return *owned_factors_[mode]; }
  std::span<const std::byte> owned_product(std::size_t mode) const;

  /// Every rank must call it.
  SparseProbes probes_for_long_slices();

  /// Writes the owned rows. Call `share_factor` before the kernel reads them.
  void write_factors(const OperandSource& source, const Team& team);
  void share_factor(std::size_t mode);
  /// Computes the owned rows of one mode's product.
  void multiply(std::size_t mode);
  /// Of the last such call. With a `key`, other cases may reuse the right answer.
  CheckResult check_product(std::size_t mode, Strictness strictness, const std::string& key = {});

  void set_exchange_ms(double ms) { exchange_ms_ = ms; }
  /// Runs a collective step, and counts its time once every rank has arrived.
  void communicate(const std::function<void()>& step);

 private:
  struct SharedMode {
    SharedMode(const Axis& local_rows, Index row_bytes, const Ranks& ranks)
        : axis(local_rows, ranks),
          exchange(axis, row_bytes, ranks),
          sums(exchange.owned().size()) {}

    mpi::SharedAxis axis;
    mpi::OperandExchange exchange;
    Bytes sums;
  };

  /// How many matrices of a factor's size the workload keeps for each mode.
  virtual int copies_of_factors() const { return 1; }
  std::span<const std::byte> local_product(std::size_t mode) const;
  bool were_sums_collected(std::size_t mode) const;

  const CaseContext& context_;
  std::vector<DenseOperand> factors_;
  std::vector<Bytes*> owned_factors_;
  Bytes products_;
  std::deque<SharedMode> shared_;  ///< Empty without --mpi.
  double exchange_ms_ = 0;
  SparseKernel kernel_;
};

}  // namespace spbench
