#include "bench/run/rounds.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "base/hash.hpp"
#include "bench/measure/run_case.hpp"
#include "bench/run/progress.hpp"
#include "kernels/backends/plugin/plugin.hpp"

namespace spbench {
namespace {

void consider_last_format(Bench& bench, std::span<const Case> remaining) {
  if (bench.expendable == nullptr || bench.last_format) return;
  if (auto last = LastFormat::consider(*bench.expendable, remaining))
    bench.last_format.emplace(std::move(*last));
}

void run_one_round(Bench& bench, OwedCase& owed, const EventObserver& events) {
  events.send({.kind = Event::Kind::case_start, .records = with_steps(owed.record, owed.which)});
  const Probing probing = owed.rounds_run == 0 ? Probing::needed : Probing::passed_before;
  run_case(bench, owed.which, owed.record, probing, [&](std::vector<Record> records) {
    owed.rounds_run =
        records.front().status == Status::ok ? owed.rounds_run + 1 : Progress::settled;
    events.send({.kind = Event::Kind::case_end, .records = std::move(records)});
  });
}

}  // namespace

void run_rounds(Bench& bench, std::vector<OwedCase> cases, const EventObserver& events) {
  std::vector<Case> all;
  for (const OwedCase& owed : cases) all.push_back(owed.which);
  const int rounds = bench.options.rounds;
  const Index turns = cases.size() * static_cast<Index>(rounds);
  Index turn = 0;
  for (int round = 0; round < rounds; ++round) {
    bench.passes.fastest_ways.clear();
    std::vector<std::size_t> order = round_order(all, round, bench.options);
    if (rounds == 1 && bench.processes().max(LastFormat::is_crowded(bench.matrix) ? 1 : 0) == 1)
      LastFormat::bring_together(all, order);
    std::vector<Case> in_turn;
    for (const std::size_t i : order) in_turn.push_back(all[i]);
    for (const std::size_t i : order) {
      if (rounds == 1) consider_last_format(bench, std::span(in_turn).subspan(turn));
      events.send({Event::Kind::case_progress, cases[i].record.name, turn++, turns});
      if (cases[i].rounds_run <= round) run_one_round(bench, cases[i], events);
    }
  }
}

std::vector<std::size_t> round_order(const std::vector<Case>& cases, int round,
                                     const MeasureOptions& options) {
  std::vector<std::size_t> order(cases.size());
  std::iota(order.begin(), order.end(), 0);
  if (options.rounds == 1) {
    std::stable_partition(order.begin(), order.end(),
                          [&](std::size_t i) { return !is_users(*cases[i].kernel.variant); });
  } else {
    const Index stream = scramble(scramble(options.seed) + static_cast<Index>(round));
    std::ranges::sort(order, {}, [&](std::size_t i) { return scramble(stream + i); });
  }
  return order;
}

}  // namespace spbench
