#include "bench/plan/batch_plan.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "bench/plan/case_name.hpp"
#include "bench/plan/shards.hpp"
#include "data/collection/named_input.hpp"

namespace spbench {
namespace {

/// By the file that each stands for, since several sweeps may name the same one.
std::map<std::string, std::string> label_files(const Batch& batch) {
  std::vector<std::string> files;
  for (const RunOptions& sweep : batch.sweeps) {
    const std::set<std::string> of_earlier_sweeps(files.begin(), files.end());
    for (const std::string& input : sweep.inputs) {
      if (!of_earlier_sweeps.contains(locate_input(input))) files.push_back(locate_input(input));
    }
  }
  const std::vector<std::string> labels = label_inputs(files);
  std::map<std::string, std::string> by_file;
  for (std::size_t i = 0; i < files.size(); ++i) by_file.emplace(files[i], labels[i]);
  return by_file;
}

/// A fault is left for the load to report.
std::optional<std::size_t> order_if_readable(const std::string& input, const ReadOptions& options) {
  try {
    return foresee_order(input, options);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

BatchPlan::BatchPlan(const Batch& batch, Observer& observer, const Processes& processes)
    : batch_(batch), processes_(processes), earlier_(batch.earlier) {
  const auto labels = label_files(batch);
  for (const RunOptions& sweep : batch.sweeps) {
    for (const std::string& input : sweep.inputs)
      tasks_.push_back({sweeps_.size(), {input, labels.at(locate_input(input))}});
    sweeps_.emplace_back(sweep, observer);
  }
  is_lone_ = tasks_.size() == 1 && batch.earlier.empty();
  keep_own_shard();
  for (Task& task : tasks_) find_pending(task);
  earlier_.follow_first_rank(processes);
  done_ = earlier_.done();
  for (Task& task : tasks_)
    std::erase_if(task.pending, [&](const std::string& name) { return done_.contains(name); });
  std::erase_if(tasks_,
                [](const Task& task) { return task.pending.empty() && !task.is_unforeseen; });
  // Without a worker process a crash ends the run, and must not keep other inputs from their turn.
  std::stable_partition(tasks_.begin(), tasks_.end(),
                        [&](const Task& task) { return !earlier_.has_failure_on(task.job.label); });
}

std::vector<std::string> BatchPlan::pending_names() const {
  std::vector<std::string> names;
  for (const Task& task : tasks_)
    names.insert(names.end(), task.pending.begin(), task.pending.end());
  return names;
}

void BatchPlan::require_one_plan() const {
  const std::string own = fmt::format("{}", fmt::join(pending_names(), "\n"));
  std::string first = own;
  processes_.broadcast(first);
  if (own == first) return;
  throw InputError(
      "this rank would run other cases than rank 0, since its options, cores or libraries differ; "
      "choose the cases explicitly with --variant and --threads");
}

void BatchPlan::announce(Observer& observer) const {
  observer.on_start(environment());
  earlier_.announce(observer);
  if (!batch_.earlier.empty() || tasks_.empty()) {
    observer.on_note(fmt::format("{} done already, and {} to run",
                                 counted(done_.size(), "case is", "cases are"),
                                 counted(pending_names().size(), "is", "are")));
  }
  for (const SweepPlan& sweep : sweeps_) sweep.warn_about_machine(observer);
}

Environment BatchPlan::environment() const {
  Environment whole = sweeps_.front().environment();
  for (const SweepPlan& sweep : sweeps_) {
    const Environment& own = sweep.environment();
    whole.libraries.insert(own.libraries.begin(), own.libraries.end());
    if (whole.gpu) continue;
    whole.gpu = own.gpu;
    whole.gpu_driver = own.gpu_driver;
  }
  return whole;
}

void BatchPlan::keep_own_shard() {
  std::vector<double> weights;
  std::set<std::string> seen;
  for (const Task& task : tasks_) {
    const std::vector<std::string> names = sweeps_[task.sweep].case_names(task.job, std::nullopt);
    weights.push_back(presumed_entries(task.job.label) * static_cast<double>(names.size()));
    for (const std::string& name : names) {
      if (!seen.insert(name).second) throw InputError("the case " + name + " is asked for twice");
    }
  }
  const auto shards = deal_inputs(weights, batch_.shard);
  std::vector<Task> own;
  for (std::size_t i = 0; i < tasks_.size(); ++i) {
    if (const auto& shard = shards[i]) own.emplace_back(tasks_[i]).job.shard = *shard;
  }
  tasks_ = std::move(own);
}

void BatchPlan::find_pending(Task& task) {
  const SweepPlan& sweep = sweeps_[task.sweep];
  Job& job = task.job;
  if (sweep.names_depend_on_order()) {
    if (processes_.is_first()) job.order = order_if_readable(job.input, sweep.options().read);
    job.order = processes_.gather(job.order).front();
    // A try that could not read the file recorded these.
    for (const std::string& name : sweep.case_names(job, std::nullopt)) earlier_.claim(name);
  }
  std::vector<std::string> names;
  try {
    names = sweep.case_names(job, job.order);
  } catch (const InputError&) {
    // The options do not suit the tensor, which is for its load to report.
    job.order.reset();
    names = sweep.case_names(job, job.order);
  }
  task.is_unforeseen = sweep.names_depend_on_order() && !job.order;
  if (task.is_unforeseen) earlier_.claim_tensor(job.label);
  for (const std::string& name : names) earlier_.claim(name);
  task.pending = std::move(names);
  if (!earlier_.empty() && processes_.is_first()) drop_outdated(task);
}

void BatchPlan::drop_outdated(const Task& task) {
  const SweepPlan& sweep = sweeps_[task.sweep];
  for (const PlannedCase& planned : sweep.cases(task.job, task.job.order)) {
    for (const Record& record : planned.records()) {
      const Record* before = earlier_.timed_record(record.name);
      if (before == nullptr) continue;
      if (const auto cause =
              changed_source(*before, sweep.sources().describe(task.job.input, planned.which))) {
        earlier_.outdate(record.name, *cause);
      } else if (!before->sources) {
        earlier_.note_unchecked();
      }
    }
  }
}

}  // namespace spbench
