// SpMV or SpMM on one rank's rows. Every rank runs this at once, and ends with the same record.
#include <fmt/format.h>

#include <set>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "measure/product_trial.hpp"
#include "mpi/operand_exchange.hpp"
#include "results/statistics.hpp"

namespace spbench {
namespace {

/// A rank without a row still takes part in the exchange, but some libraries refuse its matrix.
struct OwnCase {
  OwnCase(Case which, const Matrix& matrix) : own(std::move(which)) {
    if (matrix.rows.count > 0 || matrix.nnz() > 0) return;
    own.kernel = find_variant("reference");
    own.problem.threads = 1;
    own.problem.parameters.clear();
  }

  Case own;
};

class DistributedTrial : private OwnCase, public MatrixProductTrial {
 public:
  DistributedTrial(const Bench& on_bench, const Matrix& source, const Case& which, Record& into)
      : OwnCase(which, source),
        MatrixProductTrial(on_bench, source, own, into),
        ranks_(on_bench.ranks()),
        exchange_(*on_bench.partition, problem.row_bytes(), ranks_) {}

  void run(bool is_repeat) override {
    MatrixProductTrial::run(is_repeat);
    combine_records();
    if (record.status != Status::ok) return;
    const auto sampled = std::span(exchange_ms_).last(record.samples_ms.size());
    record.exchange_ms = summarize({sampled.begin(), sampled.end()}).median;
  }

 private:
  struct Times {
    double whole_ms;
    double kernel_ms;
  };

  void set_operand(const Operand& source, const Team& team) override {
    source.write({bench.partition->owned_columns, problem.k}, problem, team, exchange_.owned());
    operand->clear(team);
  }

  /// The check must not depend on the exchange.
  bool trusts_operand() const override { return false; }

  double time_calls(Index calls, const Team& team) override {
    ranks_.wait_for_all();
    Times own_times{};
    std::exception_ptr failure;
    const Stopwatch time;
    for (Index call = 0; call < calls; ++call) {
      exchange_.run(team, operand->plain());
      // The other ranks count on this one for the rest of the batch.
      try {
        operand->store(team);
        if (!failure) own_times.kernel_ms += kernel.executor->time_calls(1);
      } catch (...) {
        failure = std::current_exception();
      }
    }
    own_times.whole_ms = time.elapsed_ms();
    if (failure) std::rethrow_exception(failure);
    const std::vector<Times> all = ranks_.gather(own_times);
    // The exchange of any other rank includes waiting for this one.
    const Times busiest = std::ranges::max(all, {}, &Times::kernel_ms);
    exchange_ms_.push_back((busiest.whole_ms - busiest.kernel_ms) / static_cast<double>(calls));
    return std::ranges::max(all, {}, &Times::whole_ms).whole_ms;
  }

  CheckResult check(Strictness strictness) override {
    const CheckResult own_rows = MatrixProductTrial::check(strictness);
    CheckResult whole{ranks_.max(own_rows.error), ranks_.sum(own_rows.checksum), std::nullopt};
    const std::vector<std::string> faults = ranks_.gather_texts(own_rows.fault.value_or(""));
    const auto first = std::ranges::find_if_not(faults, &std::string::empty);
    if (first != faults.end())
      whole.fault = fmt::format("on rank {}, {}", first - faults.begin(), *first);
    return whole;
  }

  void combine_records() {
    for (const auto phase :
         {&Record::pack_ms, &Record::compile_ms, &Record::assemble_ms, &Record::operand_ms}) {
      const double slowest = ranks_.max((record.*phase).value_or(0));
      if (record.*phase) record.*phase = slowest;
    }
    record.format_bytes = ranks_.sum(record.format_bytes.value_or(0));
    record.index_bits = ranks_.max(matrix.nnz() > 0 || ranks_.is_first() ? *record.index_bits : 0);
    if (ranks_.sum(record.compile_cached == false ? 1 : 0) > 0) record.compile_cached = false;
    const std::vector<std::string> details = ranks_.gather_texts(record.detail.value_or(""));
    record.detail.reset();
    add_detail(details.front());
    std::set<std::string> others;
    for (const std::string& detail : details) {
      for (const std::string& word : split_words(detail)) others.insert(word);
    }
    for (const std::string& word : others) add_detail(word, "other:");
  }

  const Ranks& ranks_;
  mpi::OperandExchange exchange_;
  std::vector<double> exchange_ms_;  ///< For each batch of calls, sampled or not.
};

}  // namespace

std::unique_ptr<Trial> make_distributed_trial(const Bench& bench, const Matrix& matrix,
                                              const Case& which, Record& record) {
  return std::make_unique<DistributedTrial>(bench, matrix, which, record);
}

}  // namespace spbench
