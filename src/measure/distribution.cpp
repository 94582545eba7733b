#include "measure/distribution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <set>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "mpi/operand_exchange.hpp"
#include "results/detail.hpp"
#include "results/statistics.hpp"

namespace spbench {
namespace {

/// Each rank has some of the entries, and the workload exchanges what it needs by itself.
class OverRanks : public Distribution {
 public:
  OverRanks(const mpi::Partition& partition, const Ranks& ranks)
      : partition_(partition), ranks_(ranks) {}

  double time_calls(Workload& workload, Index calls, const Team& /*team*/) override {
    ranks_.wait_for_all();
    const double whole_ms = workload.time_calls(calls);
    exchange_ms_.push_back(ranks_.max(workload.exchange_ms()) / static_cast<double>(calls));
    return ranks_.max(whole_ms);
  }

  CheckResult combine(const CheckResult& own) const override {
    CheckResult whole{ranks_.max(own.error), ranks_.sum(own.checksum), std::nullopt};
    const std::vector<std::string> faults = ranks_.gather_texts(own.fault.value_or(""));
    const auto first = std::ranges::find_if_not(faults, &std::string::empty);
    if (first != faults.end())
      whole.fault = fmt::format("on rank {}, {}", first - faults.begin(), *first);
    return whole;
  }

  void complete(Record& record) const override {
    for (const auto phase :
         {&Record::pack_ms, &Record::compile_ms, &Record::assemble_ms, &Record::operand_ms}) {
      const double slowest = ranks_.max((record.*phase).value_or(0));
      if (record.*phase) record.*phase = slowest;
    }
    record.format_bytes = ranks_.sum(record.format_bytes.value_or(0));
    const bool counts = partition_.own_entries > 0 || ranks_.is_first();
    record.index_bits = ranks_.max(counts ? record.index_bits.value_or(0) : 0);
    if (ranks_.sum(record.compile_cached == false ? 1 : 0) > 0) record.compile_cached = false;
    combine_details(record);
    if (record.status != Status::ok) return;
    const auto sampled = std::span(exchange_ms_).last(record.samples_ms.size());
    record.exchange_ms = summarize({sampled.begin(), sampled.end()}).median;
  }

 protected:
  void combine_details(Record& record) const {
    const std::vector<std::string> details = ranks_.gather_texts(record.detail.value_or(""));
    record.detail.reset();
    add_detail(record, details.front());
    std::set<std::string> others;
    for (const std::string& detail : details) {
      for (const std::string& word : split_words(detail)) others.insert(word);
    }
    for (const std::string& word : others) add_detail(record, word, "other:");
  }

  const mpi::Partition& partition_;
  const Ranks& ranks_;
  std::vector<double> exchange_ms_;  ///< For each batch of calls, sampled or not.
};

/// Each rank has some of the rows. The last operand, which has a row for each column, is dealt to
/// the ranks too, and every call starts by fetching the rows of it that the rank needs.
class SharingTheOperand : public OverRanks {
 public:
  SharingTheOperand(const mpi::Partition& partition, const Problem& problem, const Ranks& ranks)
      : OverRanks(partition, ranks),
        problem_(problem),
        exchange_(partition.columns, problem.row_bytes(), ranks) {}

  void write_operands(Workload& workload, const OperandSource& source, const Team& team) override {
    const std::span<DenseOperand> operands = workload.operands();
    for (DenseOperand& local : operands.first(operands.size() - 1)) local.write(source, team);
    source.write({partition_.columns.owned, problem_.k}, operands.back().number(), problem_.dtype,
                 team, exchange_.owned());
    operands.back().clear(team);
  }

  double time_calls(Workload& workload, Index calls, const Team& team) override {
    DenseOperand& operand = workload.operands().back();
    ranks_.wait_for_all();
    Times own_times{};
    std::exception_ptr failure;
    const Stopwatch time;
    for (Index call = 0; call < calls; ++call) {
      exchange_.run(team.size(), operand.plain());
      // The other ranks count on this one for the rest of the batch.
      try {
        operand.store(team);
        if (!failure) own_times.kernel_ms += workload.time_calls(1);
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

 private:
  struct Times {
    double whole_ms;
    double kernel_ms;
  };

  const Problem& problem_;
  mpi::OperandExchange exchange_;
};

}  // namespace

std::unique_ptr<Distribution> make_distribution(const mpi::Partition* partition, const Case& which,
                                                const Ranks& ranks) {
  if (partition == nullptr) return std::make_unique<Distribution>();
  if (which.op->keeps_modes) return std::make_unique<OverRanks>(*partition, ranks);
  return std::make_unique<SharingTheOperand>(*partition, which.problem, ranks);
}

}  // namespace spbench
