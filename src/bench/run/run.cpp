// The library's entry points, which run every case in their caller's process.
#include "spbench/run.hpp"

#include <deque>

#include "bench/plan/validate.hpp"
#include "bench/run/in_process.hpp"
#include "bench/run/messages.hpp"
#include "bench/run/sweep_runner.hpp"

namespace spbench {
namespace {

/// The first process's earlier records, as far as planning looks at them.
std::vector<Record> earlier_of_first(const Batch& batch, const Processes& processes) {
  std::vector<Record> records;
  for (const Record& whole : batch.earlier) {
    Record& record = records.emplace_back();
    record.name = whole.name;
    record.tensor = whole.tensor;
    record.status = whole.status;
    record.fingerprint = whole.fingerprint;
  }
  std::string bytes = encode(records);
  processes.broadcast(bytes);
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
  const Processes& processes =
      batch.sweeps.empty() ? Processes::alone() : processes_for(batch.sweeps.front().mpi);
  processes.together([&] {
    validate(batch);
    const Batch followed{batch.sweeps, batch.shard, earlier_of_first(batch, processes)};
    run_plan(BatchPlan(processes.is_first() ? batch : followed, observer, processes), observer,
             guard);
  });
}

void run(const RunOptions& options, Observer& observer) { run_batch({{options}}, observer); }

void run_batch(const Batch& batch, Observer& observer) { run_in_process(batch, observer, nullptr); }

std::vector<std::string> list_cases(const Batch& batch, Observer& observer) {
  validate(batch);
  return BatchPlan(batch, observer, Processes::alone()).pending_names();
}

}  // namespace spbench
