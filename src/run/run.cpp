#include "spbench/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <sstream>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "collection/named_input.hpp"
#include "plan/case_name.hpp"
#include "plan/shards.hpp"
#include "plan/validate.hpp"
#include "run/sweep_runner.hpp"

namespace spbench {
namespace {

/// By the file that each stands for, since several sweeps may share one.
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

/// The first rank's earlier records, as far as planning looks at them.
std::vector<Record> earlier_of_first(const Batch& batch, const Ranks& ranks) {
  std::string text;
  for (const Record& record : batch.earlier) {
    text += fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}", '\0', record.name, record.tensor,
                        name_of(record.status), record.fingerprint.value_or(""));
  }
  ranks.broadcast(text);
  std::istringstream fields(text);
  const auto next = [&] {
    std::string field;
    std::getline(fields, field, '\0');
    return field;
  };
  std::vector<Record> records;
  while (fields.peek() != EOF) {
    Record& record = records.emplace_back();
    record.name = next();
    record.tensor = next();
    record.status = find_choice<Status>(next()).value();
    if (const std::string hash = next(); !hash.empty()) record.fingerprint = hash;
  }
  return records;
}

/// Works out which cases of a batch are left to this shard, without loading anything.
class BatchRunner {
 public:
  BatchRunner(const Batch& batch, Observer& observer, const Ranks& ranks)
      : batch_(batch), observer_(observer), ranks_(ranks) {
    for (const Record& record : batch.earlier) {
      if (record.status == Status::ok) done_.emplace(record.name, record.fingerprint);
    }
    const auto labels = label_files(batch);
    for (const RunOptions& sweep : batch.sweeps) {
      SweepRunner& runner = runners_.emplace_back(sweep, done_, observer);
      for (const std::string& input : sweep.inputs)
        tasks_.push_back({&runner, {input, labels.at(locate_input(input))}});
    }
    is_lone_ = tasks_.size() == 1 && batch.earlier.empty();
    keep_own_share();
    for (Task& task : tasks_) find_pending(task);
    std::erase_if(tasks_,
                  [](const Task& task) { return task.pending.empty() && !task.is_unforeseen; });
    // A plugin that crashed will do so again, and must not keep the other inputs from their turn.
    std::stable_partition(tasks_.begin(), tasks_.end(),
                          [&](const Task& task) { return !has_failed(task); });
  }

  std::vector<std::string> pending_names() const {
    std::vector<std::string> names;
    for (const Task& task : tasks_)
      names.insert(names.end(), task.pending.begin(), task.pending.end());
    return names;
  }

  void run() {
    require_one_plan();
    Environment environment = runners_.front().environment();
    for (const SweepRunner& runner : runners_) {
      const auto& libraries = runner.environment().libraries;
      environment.libraries.insert(libraries.begin(), libraries.end());
      if (environment.gpu) continue;
      environment.gpu = runner.environment().gpu;
      environment.gpu_driver = runner.environment().gpu_driver;
    }
    // First, since the observer may take over the standard output.
    for (SweepRunner& runner : runners_) runner.open_result_file();
    observer_.on_start(environment);
    report_kept();
    for (SweepRunner& runner : runners_) runner.start(runners_.size() > 1);
    // A lone input's error says it all, and should not replace earlier results in a file.
    for (const Task& task : tasks_) task.runner->run(task.job, !is_lone_);
    for (SweepRunner& runner : runners_) runner.finish();
  }

 private:
  struct Task {
    SweepRunner* runner;
    Job job;
    std::vector<std::string> pending{};
    bool is_unforeseen = false;  ///< Only loading it can tell the names of its cases.
  };

  void require_one_plan() const {
    const std::string own = fmt::format("{}", fmt::join(pending_names(), "\n"));
    std::string first = own;
    ranks_.broadcast(first);
    if (own == first) return;
    throw InputError(
        "it would run other cases than rank 0, since its options, cores or libraries differ; name "
        "them with --variant and --threads");
  }

  void keep_own_share() {
    std::vector<double> weights;
    std::set<std::string> seen;
    for (const Task& task : tasks_) {
      const std::vector<std::string> names = task.runner->case_names(task.job, std::nullopt);
      weights.push_back(presumed_entries(task.job.label) * static_cast<double>(names.size()));
      for (const std::string& name : names) {
        if (!seen.insert(name).second) throw InputError("the case " + name + " is asked for twice");
      }
    }
    const auto shares = deal_inputs(weights, batch_.shard);
    std::vector<Task> own;
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      if (const auto& share = shares[i]) own.emplace_back(tasks_[i]).job.share = *share;
    }
    tasks_ = std::move(own);
  }

  void find_pending(Task& task) {
    const SweepRunner& runner = *task.runner;
    Job& job = task.job;
    if (runner.names_depend_on_order()) {
      if (ranks_.is_first()) job.order = foresee_order(job.input, runner.options().read);
      job.order = ranks_.gather(job.order).front();
      // A try that could not read the file recorded these.
      for (const std::string& name : runner.case_names(job, std::nullopt)) superseded_.insert(name);
    }
    std::vector<std::string> names;
    try {
      names = runner.case_names(job, job.order);
    } catch (const InputError&) {
      // The options do not suit the tensor, which is for its load to report.
      job.order.reset();
      names = runner.case_names(job, job.order);
    }
    task.is_unforeseen = runner.names_depend_on_order() && !job.order;
    superseded_.insert(names.begin(), names.end());
    std::ranges::copy_if(names, std::back_inserter(task.pending),
                         [&](const std::string& name) { return !done_.contains(name); });
  }

  bool has_failed(const Task& task) const {
    return std::ranges::any_of(batch_.earlier, [&](const Record& record) {
      return record.status == Status::failed && record.tensor == task.job.label;
    });
  }

  bool is_superseded(const Record& record) const {
    return record.status != Status::ok &&
           (superseded_.contains(record.name) || std::ranges::any_of(tasks_, [&](const Task& task) {
              return task.is_unforeseen && task.job.label == record.tensor;
            }));
  }

  void report_kept() {
    for (const Record& record : batch_.earlier) {
      if (!is_superseded(record)) observer_.on_kept(record);
    }
    if (batch_.earlier.empty() && !tasks_.empty()) return;
    observer_.on_note(fmt::format("{} done already, and {} to run",
                                  counted(done_.size(), "case is", "cases are"),
                                  counted(pending_names().size(), "is", "are")));
  }

  const Batch& batch_;
  Observer& observer_;
  const Ranks& ranks_;
  DoneCases done_;
  std::deque<SweepRunner> runners_;
  std::vector<Task> tasks_;
  std::set<std::string> superseded_;
  bool is_lone_ = false;
};

}  // namespace

void run(const RunOptions& options, Observer& observer) { run_batch({{options}}, observer); }

void run_batch(const Batch& batch, Observer& observer) {
  const Ranks& ranks = batch.sweeps.empty() ? Ranks::alone() : ranks_of(batch.sweeps.front());
  ranks.together([&] {
    validate(batch);
    const Batch followed{batch.sweeps, batch.shard, earlier_of_first(batch, ranks)};
    BatchRunner(ranks.is_first() ? batch : followed, observer, ranks).run();
  });
}

std::vector<std::string> list_cases(const Batch& batch, Observer& observer) {
  validate(batch);
  return BatchRunner(batch, observer, Ranks::alone()).pending_names();
}

}  // namespace spbench
