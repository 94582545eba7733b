#include "bench/operations/spread_workload.hpp"

#include <algorithm>
#include <exception>
#include <memory>
#include <span>
#include <utility>

#include "base/timing/call_clock.hpp"
#include "bench/measure/combining.hpp"
#include "bench/operations/kernel_workload.hpp"
#include "bench/operations/shared_factors.hpp"

namespace spbench {
namespace {

class SpreadWorkload : public KernelWorkload {
 public:
  using KernelWorkload::KernelWorkload;

  void write_operands(const Team& team) final { write_owned(bench_.operands, team); }
  Checked check() final { return {check_with(bench_.operands, {})}; }

  /// The kernel's own probes leave the exchange out, and the rounding bound can miss a wrong row.
  void probe_exchange() {
    const OperandSource& probe = kernel().primitive().exact_probe(kernel().problem().dtype);
    {
      const Team team = preparation_.threads().pin();
      write_owned(probe, team);
      poison(team);
      bench_.processes().wait_for_all();
      time_calls(1, team);
    }
    CheckResult verdict =
        combine_verdicts(check_with(probe, {Strictness::exact_integers}), bench_.processes());
    if (verdict.fault) throw FailedProbe{std::move(verdict)};
  }

 protected:
  /// Writes the rows that this process owns, and clears those that the exchange must bring.
  virtual void write_owned(const OperandSource& source, const Team& team) = 0;

  // The right answer must not depend on the exchange.
  virtual CheckResult check_with(const OperandSource& source, Trial trial) {
    harness_->write_operands(source, preparation_.threads().pin());
    return harness_->check(source, trial, preparation_.threads());
  }
};

/// Each process has some of the rows. The last operand, which has a row for each column, is dealt
/// to the processes too.
class SpreadMatrix : public SpreadWorkload {
 public:
  explicit SpreadMatrix(Preparation& preparation)
      : SpreadWorkload(preparation),
        exchange_(bench_.partition->columns, kernel().problem().row_bytes(), bench_.processes()) {}

  void write_owned(const OperandSource& source, const Team& team) override {
    const Problem& problem = kernel().problem();
    const std::span<DenseOperand> operands = harness_->operands();
    for (DenseOperand& local : operands.first(operands.size() - 1)) local.write(source, team);
    source.write({bench_.partition->columns.owned, problem.k}, operands.back().number(),
                 problem.dtype, team, exchange_.owned());
    operands.back().clear(team);
  }

  CallTimes time_calls(Index calls, const Team& team) override {
    DenseOperand& operand = harness_->operands().back();
    Times own{};
    std::exception_ptr failure;
    const CallClock time;
    for (Index call = 0; call < calls; ++call) {
      exchange_.run(team.size(), operand.plain());
      // The other processes count on this one for the rest of the batch.
      try {
        operand.store(team);
        const CallClock kernel_time;
        if (!failure) harness_->call_all();
        own.kernel_ms += kernel_time.elapsed_ms();
      } catch (...) {
        failure = std::current_exception();
      }
    }
    own.whole_ms = time.elapsed_ms();
    if (failure) std::rethrow_exception(failure);
    // The exchange of any other process includes waiting for the busiest.
    const Times busiest = std::ranges::max(bench_.processes().gather(own), {}, &Times::kernel_ms);
    return {own.whole_ms, busiest.whole_ms - busiest.kernel_ms};
  }

 private:
  struct Times {
    double whole_ms;
    double kernel_ms;
  };

  mpi::OperandExchange exchange_;
};

/// Each process has some of the entries, and the rows of each factor that they select.
class SpreadTensor : public SpreadWorkload {
 public:
  explicit SpreadTensor(Preparation& preparation)
      : SpreadWorkload(preparation),
        shared_(*kernel().input.tensor, kernel().problem(), bench_.processes()) {}

  void write_owned(const OperandSource& source, const Team& team) override {
    const Problem& problem = kernel().problem();
    for (DenseOperand& factor : harness_->operands()) {
      const Index mode = factor.number();
      source.write({shared_.owned_rows(mode), problem.factor_width(mode)}, mode, problem.dtype,
                   team, shared_.owned_factor(mode, factor.plain()));
      factor.clear(team);
    }
  }

  CallTimes time_calls(Index calls, const Team& /*team*/) override {
    const CallClock time;
    for (Index call = 0; call < calls; ++call) {
      for (DenseOperand& factor : harness_->operands()) {
        if (factor.number() != kernel().problem().output_mode)
          shared_.share_factor(factor.number(), factor.plain());
      }
      for (std::size_t i = 0; i < harness_->outputs().size(); ++i) {
        (*harness_->kernel())(harness_->call(i));
        shared_.collect_product(harness_->call(i).mode, harness_->result(i));
      }
    }
    return {time.elapsed_ms(), shared_.take_exchange_ms()};
  }

  CheckResult check_with(const OperandSource& source, Trial trial) override {
    CheckResult verdict = SpreadWorkload::check_with(source, trial);
    for (std::size_t i = 0; i < harness_->outputs().size(); ++i)
      verdict.include(shared_.check_sums(harness_->call(i).mode, harness_->result(i)));
    return verdict;
  }

 private:
  EntryView entries_of_output(std::size_t output) const override {
    const Problem& problem = kernel().problem();
    const std::size_t mode = harness_->call(output).mode;
    const auto read = [sums = shared_.owned_product(mode, harness_->result(output)),
                       dtype = problem.dtype](Range range, Numbers& numbers) {
      load_elements(dtype, sums.data() + range.begin * element_bytes(dtype), range.size(), numbers);
    };
    return dense_entries(shared_.owned_rows(mode), problem.product_width(mode), read);
  }

  SharedFactors shared_;
};

}  // namespace

std::unique_ptr<Workload> make_spread_workload(Preparation& preparation) {
  std::unique_ptr<SpreadWorkload> workload;
  if (preparation.which.op->takes_tensor()) {
    workload = std::make_unique<SpreadTensor>(preparation);
  } else {
    workload = std::make_unique<SpreadMatrix>(preparation);
  }
  workload->probe_exchange();
  return workload;
}

}  // namespace spbench
