#include "results/judge/gate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace spbench {
namespace {

using Side = Evidence::Side;

/// Each batch's look at each case gets an equal share.
double error_rate_for_each(std::size_t cases) {
  return usual_error_rate / static_cast<double>(gate_batches * std::max<std::size_t>(cases, 1));
}

std::size_t pairs_a_batch(std::size_t pairs) { return (pairs + gate_batches - 1) / gate_batches; }

void refuse_hopeless_plan(const GateOptions& plan, std::size_t cases) {
  std::size_t fewest = 1;
  while (sign_test_cutoff(fewest, error_rate_for_each(cases)) == 0) ++fewest;
  if (plan.pairs >= pairs_a_batch(fewest)) return;
  throw InputError(fmt::format(
      "--pairs {} could never reach a verdict on {}, whatever the times; it takes {} or more",
      plan.pairs, counted(cases, "case", "cases"), pairs_a_batch(fewest)));
}

class Gate {
 public:
  Gate(const RunSide& run_side, const GateOptions& plan, const JudgeOptions& options,
       Observer& observer)
      : run_side_(run_side),
        plan_(plan),
        options_(options),
        observer_(observer),
        evidence_(options.metric) {}

  Judgement run() {
    refuse_hopeless_plan(plan_, 1);
    warm_up();
    if (cases_ == 0 || has_wrong_result_) return judge();
    refuse_hopeless_plan(plan_, cases_);
    for (std::size_t batch = 1;; ++batch) {
      while (pairs_ < batch * plan_.pairs && !has_wrong_result_) run_pair(batch);
      Judgement judgement = judge();
      const std::size_t open = judgement.count(Verdict::inconclusive);
      if (open == 0 || batch == gate_batches || has_wrong_result_) return judgement;
      observer_.on_note(fmt::format("after {} pairs, {} still inconclusive", pairs_,
                                    counted(open, "case is", "cases are")));
    }
  }

 private:
  std::vector<Record> run_once(Side side) {
    std::vector<Record> records = run_side_(side);
    evidence_.add_process(side, records);
    has_wrong_result_ =
        has_wrong_result_ || (side == Side::after && std::ranges::any_of(records, is_fault));
    return records;
  }

  /// A first run fills the kernel cache and the page cache, so it is checked but not timed.
  void warm_up() {
    observer_.on_case_start("warming up", 0, plan_.pairs);
    run_once(Side::before);
    run_once(Side::after);
    evidence_.remark(observer_);
    cases_ = evidence_.count_comparable();
  }

  /// Two pairs make a block, ABBA or BAAB at random, in which a steady drift cancels.
  void run_pair(std::size_t batch) {
    observer_.on_case_start(fmt::format("pairs of batch {}", batch), pairs_ % plan_.pairs,
                            plan_.pairs);
    const bool old_goes_first = (scramble(scramble(plan_.seed) + pairs_ / 2) + pairs_ % 2) % 2 == 0;
    std::vector<Record> before;
    if (old_goes_first) before = run_once(Side::before);
    const std::vector<Record> after = run_once(Side::after);
    if (!old_goes_first) before = run_once(Side::before);
    ++pairs_;

    const std::map<std::string, double> old_values = values_by_name(before);
    for (const auto& [name, value] : values_by_name(after)) {
      if (!old_values.contains(name)) continue;
      samples_[name].before.push_back(old_values.at(name));
      samples_[name].after.push_back(value);
    }
  }

  /// One process gives one sample a case, even if it prints several.
  std::map<std::string, double> values_by_name(const std::vector<Record>& records) const {
    std::map<std::string, double> values;
    for (const Record& record : records) {
      const std::optional<double> value = options_.metric.of(record);
      if (value && record.status == Status::ok) values.emplace(record.name, *value);
    }
    return values;
  }

  Judgement judge() {
    Judgement judgement =
        evidence_.judge(options_, [&](const MatchedCase& matched) { return judge(matched.name); });
    judgement.method = fmt::format(
        "Sign tests on {} of processes, with 95% intervals that hold for all cases and batches at "
        "once.",
        counted(pairs_, "pair", "pairs"));
    return judgement;
  }

  CaseVerdict judge(const std::string& name) {
    const auto& [before, after] = samples_[name];
    if (before.empty()) return {.name = name, .note = "it was not timed"};
    const Metric& metric = options_.metric;
    std::vector<double> rises;
    for (std::size_t i = 0; i < before.size(); ++i)
      rises.push_back(metric.cost(after[i]) - metric.cost(before[i]));
    const SampleSummary summary = summarize(rises, error_rate_for_each(cases_));
    const Change change{summary.median, summary.interval};

    CaseVerdict result = describe_change(name, before, after, change, metric);
    result.verdict = classify(change, options_.threshold(), options_.threshold());
    if (result.verdict == Verdict::inconclusive) result.note = advise(change, rises.size());
    return result;
  }

  std::string advise(const Change& change, std::size_t pairs) const {
    if (has_wrong_result_) return "the gate stopped at a wrong result";
    if (!change.interval) return "too few runs of the old command measured this case";
    const auto needed = samples_to_settle(change, options_.threshold(), pairs);
    if (!needed) return "too near the threshold to settle";
    return fmt::format("about {} pairs would settle it: --pairs {}", with_commas(*needed),
                       pairs_a_batch(*needed));
  }

  struct PairedValues {
    std::vector<double> before;
    std::vector<double> after;
  };

  const RunSide& run_side_;
  const GateOptions& plan_;
  const JudgeOptions& options_;
  Observer& observer_;
  Evidence evidence_;
  std::map<std::string, PairedValues> samples_;
  std::size_t cases_ = 0;
  std::size_t pairs_ = 0;
  bool has_wrong_result_ = false;
};

}  // namespace

Judgement gate(const RunSide& run_side, const GateOptions& plan, const JudgeOptions& options,
               Observer& observer) {
  return Gate(run_side, plan, options, observer).run();
}

}  // namespace spbench
