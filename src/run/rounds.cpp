#include "run/rounds.hpp"

#include <numeric>

#include "base/hash.hpp"
#include "results/statistics.hpp"

namespace spbench {
namespace {

class Rounds {
 public:
  Rounds(const Bench& bench, const std::vector<Case>& cases, const std::vector<Record>& blanks,
         const DoneCases& done)
      : bench_(bench), cases_(cases), blanks_(blanks), done_(done), held_(cases.size()) {}

  void run() {
    const int rounds = bench_.options.rounds;
    std::size_t done = 0;
    for (int round = 0; round < rounds; ++round) {
      std::vector<std::size_t> order = round_order(cases_, round, bench_.options);
      if (rounds == 1 && bench_.ranks().max(LastFormat::is_crowded(bench_.matrix) ? 1 : 0) == 1)
        LastFormat::bring_together(cases_, order);
      std::vector<Case> in_turn;
      for (const std::size_t i : order) in_turn.push_back(cases_[i]);
      for (const std::size_t i : order) {
        if (rounds == 1) consider_last_format(std::span(in_turn).subspan(done));
        bench_.observer.on_case_start(blanks_[i].name, done++,
                                      cases_.size() * static_cast<std::size_t>(rounds));
        if (held_[i].empty() || held_[i].back().front().status == Status::ok) run_one(i);
      }
    }
    report(pooled_except(cases_.size()));
  }

 private:
  void consider_last_format(std::span<const Case> remaining) {
    if (bench_.expendable == nullptr || bench_.last_format) return;
    if (auto last = LastFormat::consider(*bench_.expendable, remaining))
      bench_.last_format.emplace(std::move(*last));
  }

  void run_one(std::size_t i) {
    const bool is_foreign = cases_[i].kernel.variant->plugin != nullptr;
    if (is_foreign) bench_.observer.on_foreign_code_start(pooled_except(i), blanks_[i]);
    const bool is_repeat = !held_[i].empty();
    run_case(bench_, cases_[i], blanks_[i], is_repeat, [&](std::vector<Record> records) {
      if (is_foreign) bench_.observer.on_foreign_code_end();
      std::erase_if(records, [&](const Record& record) { return done_.contains(record.name); });
      if (bench_.options.rounds == 1) return report(records);
      held_[i].push_back(std::move(records));
    });
  }

  void report(const std::vector<Record>& records) const {
    for (const Record& record : records) bench_.observer.on_record(record);
  }

  std::vector<Record> pooled_except(std::size_t left_out) const {
    std::vector<Record> records;
    for (std::size_t i = 0; i < held_.size(); ++i) {
      if (i == left_out || held_[i].empty()) continue;
      for (std::size_t step = 0; step < held_[i].front().size(); ++step) {
        std::vector<Record> rounds;
        for (const std::vector<Record>& round : held_[i]) rounds.push_back(round[step]);
        records.push_back(pool_rounds(rounds));
      }
    }
    return records;
  }

  const Bench& bench_;
  const std::vector<Case>& cases_;
  const std::vector<Record>& blanks_;
  const DoneCases& done_;
  /// If there are several rounds: for each case, each round's records.
  std::vector<std::vector<std::vector<Record>>> held_;
};

}  // namespace

void run_rounds(const Bench& bench, const std::vector<Case>& cases,
                const std::vector<Record>& blanks, const DoneCases& done) {
  Rounds(bench, cases, blanks, done).run();
}

std::vector<std::size_t> round_order(const std::vector<Case>& cases, int round,
                                     const RunOptions& options) {
  std::vector<std::size_t> order(cases.size());
  std::iota(order.begin(), order.end(), 0);
  if (options.rounds > 1) {
    const Index stream = scramble(scramble(options.seed) + static_cast<Index>(round));
    std::ranges::sort(order, {}, [&](std::size_t i) { return scramble(stream + i); });
  }
  std::stable_partition(order.begin(), order.end(),
                        [&](std::size_t i) { return !is_users(*cases[i].kernel.variant); });
  return order;
}

}  // namespace spbench
