#pragma once

#include <deque>
#include <functional>
#include <span>
#include <utility>

#include "algorithms/factors.hpp"
#include "base/lists.hpp"
#include "bench/check/check.hpp"
#include "data/mpi/operand_exchange.hpp"

namespace spbench {

/// The exchange of a tensor's factors between MPI's processes, timed and checked.
class SharedFactors : public FactorExchange {
 public:
  /// Every process must call it, and each function that follows.
  SharedFactors(const CooTensor& own_tensor, const Problem& own_problem,
                const Processes& processes);

  const Processes& processes() const override { return processes_; }
  const Axis& owned_rows(std::size_t mode) const override { return modes_[mode].axis.owned; }
  Bytes& owned_factor(std::size_t mode, Bytes& /*local*/) override {
    return modes_[mode].factor.owned();
  }
  std::span<const std::byte> owned_product(std::size_t mode,
                                           const Bytes& /*local*/) const override {
    return modes_[mode].sums.span();
  }
  void share_factor(std::size_t mode, Bytes& local) override;
  void collect_product(std::size_t mode, const Bytes& local) override;
  void add_up(std::span<double> numbers) override;

  /// The time in those three since the last call, without the waits for other processes.
  double take_exchange_ms() { return std::exchange(exchange_ms_, 0); }
  /// Of the last `collect_product` in that mode.
  CheckResult check_sums(std::size_t mode, const Bytes& local) const;

 private:
  struct SharedMode {
    SharedMode(const Axis& local_rows, Index factor_row_bytes, Index product_row_bytes,
               const Processes& processes)
        : axis(local_rows, processes),
          factor(axis, factor_row_bytes, processes),
          product(axis, product_row_bytes, processes),
          sums(product.owned()) {}

    mpi::SharedAxis axis;
    mpi::OperandExchange factor;
    mpi::OperandExchange product;
    Bytes& sums;
  };

  void communicate(const std::function<void()>& step);

  const Processes& processes_;
  std::deque<SharedMode> modes_;
  double exchange_ms_ = 0;
};

}  // namespace spbench
