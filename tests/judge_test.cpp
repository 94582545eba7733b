#include <fmt/format.h>

#include <cmath>
#include <set>

#include "results/judge/compare.hpp"
#include "results/judge/gate.hpp"
#include "results/judge/rank_test.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace spbench::test {
namespace {

using Side = Evidence::Side;

Record sample_of(const std::string& name, double ms) {
  Record record;
  record.name = name;
  record.fingerprint = "f1";
  record.cpu = "a CPU";
  record.compute_ms = ms;
  record.compute_lo_ms = ms * 0.99;
  record.compute_hi_ms = ms * 1.01;
  record.gflops = 1 / ms;
  return record;
}

/// Each process has luck that all its cases share, some stall, and the machine slows as it goes.
struct NoisyMachine {
  std::vector<double> slowdowns;
  Random random;
  double noise = 0.1;
  double drift = 1;
  std::string order{};

  std::vector<Record> run(Side side) {
    order += side == Side::before ? 'A' : 'B';
    drift *= 1.01;
    const auto spread = [&] {
      return std::exp(noise * (static_cast<double>(random.below(2001)) / 1000 - 1));
    };
    const double luck = drift * spread() * (noise > 0 && random.below(10) == 0 ? 2 : 1);
    std::vector<Record> records;
    for (const double slowdown : slowdowns) {
      records.push_back(
          sample_of(fmt::format("case{}", records.size()),
                    luck * std::sqrt(spread()) * (side == Side::after ? slowdown : 1)));
    }
    return records;
  }

  Judgement gate(const GateOptions& plan = {}, const JudgeOptions& options = {}) {
    Observer silent;
    return spbench::gate([&](Side side) { return run(side); }, plan, options, silent);
  }
};

std::string verdicts_of(const Judgement& judgement) {
  std::string text;
  for (const CaseVerdict& one : judgement.cases) text += fmt::format("{} ", name_of(one.verdict));
  return text;
}

std::vector<Record> runs_at(const std::vector<double>& times) {
  std::vector<Record> records;
  for (const double ms : times) records.push_back(sample_of("c", ms));
  return records;
}

std::string compared(const std::vector<Record>& before, const std::vector<Record>& after,
                     const JudgeOptions& options = {}) {
  Collector said;
  const std::string verdicts = verdicts_of(compare(before, after, options, said));
  return verdicts + said.messages;
}

}  // namespace

TEST_CASE("the ranks agree with the tables of the sign and Mann-Whitney tests") {
  // A table's critical value is the rank less one.
  CHECK(sign_test_cutoff(5, 0.05) == 0);
  CHECK(sign_test_cutoff(20, 0.05) == 6);
  CHECK(sign_test_cutoff(20, 0.01) == 4);
  CHECK(sign_test_cutoff(100, 0.05) == 40);
  CHECK(rank_sum_cutoff(3, 3, 0.05) == 0);
  CHECK(rank_sum_cutoff(4, 4, 0.05) == 1);
  CHECK(rank_sum_cutoff(5, 8, 0.05) == 7);
  CHECK(rank_sum_cutoff(10, 10, 0.01) == 17);
  CHECK(rank_sum_cutoff(20, 20, 0.05) == 128);
  CHECK(rank_sum_cutoff(40, 40, 0.05) == 596);
}

TEST_CASE("a gate raises no alarm on noise, and catches a slowdown of 15%") {
  int alarms = 0;
  int alarms_at_threshold = 0;
  int caught = 0;
  for (Index seed = 0; seed < 40; ++seed) {
    const auto slower = [&](std::vector<double> slowdowns) {
      return NoisyMachine{std::move(slowdowns), Random(seed)}
                         .gate({.seed = seed})
                         .count(Verdict::slower) > 0
                 ? 1
                 : 0;
    };
    alarms += slower({1, 1, 1});
    alarms_at_threshold += slower({1.05, 1.05, 1.05});
    caught += slower({1, 1.15, 1});
  }
  CHECK(alarms == 0);
  CHECK(alarms_at_threshold <= 2);
  CHECK(caught >= 38);
}

TEST_CASE("a gate runs balanced blocks, and stops once every case is settled") {
  NoisyMachine quiet{{1, 1.5, 0.5, 0.98}, Random(1), 0};
  const Judgement judgement = quiet.gate();
  CHECK(verdicts_of(judgement) == "same slower faster same ");
  CHECK(std::abs(judgement.cases[1].ratio.value_or(0) - 1.5) < 1e-9);
  REQUIRE(quiet.order.size() == 2 + 40);
  std::set<std::string> blocks;
  for (std::size_t i = 2; i < quiet.order.size(); i += 4) blocks.insert(quiet.order.substr(i, 4));
  CHECK(blocks == std::set<std::string>{"ABBA", "BAAB"});
}

TEST_CASE("a case that straddles the threshold gets advice, and that many pairs settle it") {
  NoisyMachine noisy{{1.01}, Random(3), 0.25};
  const Judgement judgement = noisy.gate();
  CHECK(noisy.order.size() == 2 + 200);
  REQUIRE(verdicts_of(judgement) == "inconclusive ");
  CHECK_FALSE(judgement.has_failure());
  const std::string& note = judgement.cases[0].note;
  REQUIRE(has(note, "--pairs "));
  const auto pairs = static_cast<std::uint32_t>(std::stoul(note.substr(note.rfind(' '))));
  CHECK(pairs > 20);
  CHECK(verdicts_of(noisy.gate({.pairs = pairs})) == "same ");
}

TEST_CASE("a plan that could never reach a verdict is refused") {
  NoisyMachine one{{2}, Random(1), 0};
  CHECK(has(error_of([&] { one.gate({.pairs = 1}); }), "it takes 2 or more"));
  CHECK(one.order.empty());
  CHECK(verdicts_of(one.gate({.pairs = 2})) == "slower ");
  NoisyMachine six{std::vector<double>(6, 2), Random(1), 0};
  CHECK(has(error_of([&] { six.gate({.pairs = 2}); }), "on 6 cases"));
}

TEST_CASE("a gate notices a fault that only some runs have") {
  const auto gate_with = [](const std::function<void(std::vector<Record>&)>& spoil) {
    int runs = 0;
    Observer silent;
    const auto run_side = [&](Side side) {
      std::vector<Record> records{sample_of("a", 1), sample_of("b", 1)};
      if (side == Side::after && ++runs == 5) spoil(records);
      return records;
    };
    return verdicts_of(gate(run_side, {}, {}, silent));
  };
  CHECK(gate_with([](auto& records) { records.pop_back(); }) == "same missing ");
  CHECK(gate_with([](auto& records) { records[0].status = Status::skipped; }) == "missing same ");
  CHECK(gate_with([](auto& records) { records[0].status = Status::wrong; }) ==
        "wrong inconclusive ");
  CHECK(has(error_of([&] { gate_with([](auto& records) { records[0].fingerprint = "f2"; }); }),
            "the input has changed"));
}

TEST_CASE("compare ranks the runs where there are enough") {
  const auto before = runs_at({10, 10.1, 10.2, 10.3, 9.9});
  CHECK(compared(before, runs_at({11.5, 11.6, 11.4, 11.7, 11.8})) == "slower ");
  CHECK(compared(before, runs_at({11.5, 11.6, 11.4, 11.7, 9.8})) == "inconclusive ");
  CHECK(compared(before, runs_at({10.1, 10.1, 10, 10.2, 9.9})) == "same ");
  CHECK(compared(before, runs_at({5, 9.9, 6, 7, 8}), {.is_strict = true}) == "same ");
  CHECK(compared(before, runs_at({5, 6, 6, 7, 8})) == "faster ");

  Observer silent;
  const Judgement by_rate =
      compare(before, runs_at({20, 20.2, 20.4, 20.6, 19.8}), {Metric("gflops")}, silent);
  CHECK(verdicts_of(by_rate) == "slower ");
  CHECK(std::abs(by_rate.cases[0].ratio.value_or(0) - 0.5) < 1e-9);
}

TEST_CASE("with too few runs compare says so, and fails only far beyond the spread") {
  CHECK(compared(runs_at({10}), runs_at({10})).starts_with("same the evidence is weak"));
  CHECK(compared(runs_at({10}), runs_at({12.5})).starts_with("inconclusive the evidence is weak"));
  CHECK(compared(runs_at({10}), runs_at({20})).starts_with("slower "));
  CHECK(compared(runs_at({10, 11}), runs_at({20, 21})).starts_with("slower "));
  CHECK(compared(runs_at({10, 17}), runs_at({20, 21})).starts_with("inconclusive "));
  auto spread_out = runs_at({20});
  spread_out[0].compute_lo_ms = 9;
  spread_out[0].compute_hi_ms = 30;
  CHECK(compared(runs_at({10}), spread_out).starts_with("inconclusive "));
}

TEST_CASE("a case that some new runs lack is missing, and its other runs still count") {
  std::vector<Record> before = runs_at({10, 10, 10, 10, 10, 10});
  std::vector<Record> after = runs_at({30, 30, 30, 30, 30});
  CHECK(compared(before, after) == "slower ");
  for (std::vector<Record>* side : {&before, &after})
    side->insert(side->end(), 6, sample_of("other", 1));
  CHECK(compared(before, after) == "missing same ");
  CHECK(compared(before, after, {.allows_missing = true}) == "slower same ");
}

TEST_CASE("compare matches by name, and warns of another machine") {
  std::vector<Record> before{sample_of("kept", 1), sample_of("gone", 1), sample_of("idle", 1),
                             sample_of("mended", 1)};
  std::vector<Record> after{sample_of("mended", 1), sample_of("added", 1), sample_of("kept", 1)};
  before[2].status = Status::skipped;
  before[3].status = Status::wrong;
  before[0].compiler = "gcc";
  after[2].compiler = "clang";
  after[2].cpu = "another CPU";
  const std::string outcome = compared(before, after);
  CHECK(outcome.starts_with("same missing new new "));
  CHECK(has(outcome, "the CPU differs"));
  CHECK(has(outcome, "old gcc; new clang"));
  CHECK(has(error_of([&] { compared(after, after, {Metric("reorder_ms")}); }), "nothing to judge"));
}

}  // namespace spbench::test
