// The library's entry points, which run every case in their caller's process.
#include "spbench/run.hpp"

#include <deque>

#include "plan/validate.hpp"
#include "run/in_process.hpp"
#include "run/messages.hpp"
#include "run/sweep_runner.hpp"

namespace spbench {
namespace {

/// The first rank's earlier records, as far as planning looks at them.
std::vector<Record> earlier_of_first(const Batch& batch, const Ranks& ranks) {
  std::vector<Record> records;
  for (const Record& whole : batch.earlier) {
    Record& record = records.emplace_back();
    record.name = whole.name;
    record.tensor = whole.tensor;
    record.status = whole.status;
    record.fingerprint = whole.fingerprint;
  }
  std::string bytes = encode(records);
  ranks.broadcast(bytes);
  return decode<std::vector<Record>>(bytes);
}

void run_plan(const BatchPlan& plan, Observer& observer, CaseGuard* guard) {
  plan.require_one_plan();
  Ledger ledger(plan, observer, guard);
  EventObserver events([&](const Event& event) { ledger.take(event); });
  // First, since the observer may take over the standard output.
  std::deque<SweepRunner> runners;
  for (const SweepPlan& sweep : plan.sweeps()) runners.emplace_back(sweep, events);
  plan.announce(observer);
  for (SweepRunner& runner : runners) runner.start(runners.size() > 1);
  for (const Task& task : plan.tasks()) {
    ledger.begin(task);
    runners[task.sweep].run(task.job, ledger.progress());
  }
  ledger.finish();
}

}  // namespace

void run_in_process(const Batch& batch, Observer& observer, CaseGuard* guard) {
  const Ranks& ranks = batch.sweeps.empty() ? Ranks::alone() : ranks_for(batch.sweeps.front().mpi);
  ranks.together([&] {
    validate(batch);
    const Batch followed{batch.sweeps, batch.shard, earlier_of_first(batch, ranks)};
    run_plan(BatchPlan(ranks.is_first() ? batch : followed, observer, ranks), observer, guard);
  });
}

void run(const RunOptions& options, Observer& observer) { run_batch({{options}}, observer); }

void run_batch(const Batch& batch, Observer& observer) { run_in_process(batch, observer, nullptr); }

std::vector<std::string> list_cases(const Batch& batch, Observer& observer) {
  validate(batch);
  return BatchPlan(batch, observer, Ranks::alone()).pending_names();
}

}  // namespace spbench
