#include "bench/run/supervisor.hpp"

#include <filesystem>
#include <set>

#include "bench/plan/run_options.hpp"
#include "bench/plan/validate.hpp"
#include "bench/run/ledger.hpp"
#include "bench/run/messages.hpp"
#include "bench/run/worker_process.hpp"
#include "data/collection/named_input.hpp"
#include "data/io/bytes/file_names.hpp"

namespace spbench {
namespace {

bool can_be_read_only_once(const std::string& input) {
  std::error_code ignored;
  const auto status =
      std::filesystem::status(input == "-" ? "/dev/stdin" : locate_input(input), ignored);
  return !input.empty() && std::filesystem::is_other(status);
}

Deadline with_grace(std::optional<double> timeout_seconds) {
  return timeout_seconds ? Deadline(*timeout_seconds + timeout_grace_seconds) : Deadline();
}

class Supervisor {
 public:
  Supervisor(const BatchPlan& plan, Observer& observer)
      : plan_(plan), observer_(observer), ledger_(plan, observer) {}

  void run() {
    // Even with no case to run, it reports a bad operand or an unwritable result file.
    start_worker();
    for (const Task& task : plan_.tasks()) run_task(task);
    dismiss_worker();
    ledger_.finish();
  }

 private:
  void start_worker() {
    Briefing briefing;
    for (std::size_t i = 0; i < plan_.sweeps().size(); ++i) {
      const SweepPlan& sweep = plan_.sweeps()[i];
      std::erase_if(briefing.emplace_back(spell_options(sweep.options())), [&](const auto& option) {
        const auto& [name, value] = option;
        return (name == "write-result" && !ledger_.awaits_result(i)) ||
               ((name == "x" || name == "with") && is_spent(value));
      });
    }
    worker_.emplace().send(encode(briefing));
    last_case_.clear();
    if (!follow_worker()) {
      throw ResourceError("the worker process ended before its first tensor: " +
                          worker_->ending().cause);
    }
  }

  /// True of a pipe that an earlier worker was given.
  bool is_spent(const std::string& input) const {
    return has_lost_worker_ && can_be_read_only_once(input);
  }

  void run_task(const Task& task) {
    ledger_.begin(task);
    const SweepPlan& sweep = plan_.sweeps()[task.sweep];
    std::vector<std::string> inputs = side_inputs(sweep.options());
    timeout_seconds_ = sweep.options().timeout_seconds;
    for (const std::string& input : inputs) {
      if (is_spent(input)) return give_up_pipe(input);
    }
    inputs.insert(inputs.begin(), task.job.input);
    for (;;) {
      if (!worker_) start_worker();
      worker_->send(encode(Assignment{task.sweep, task.job, ledger_.progress()}));
      if (follow_worker() || !account_for_lost_worker(task) || !ledger_.has_cases_left()) return;
      for (const std::string& input : inputs) {
        if (is_spent(input)) return give_up_pipe(input);
      }
    }
  }

  /// Hands the worker's events to the ledger. Returns true once it is idle, and false if it ends.
  bool follow_worker() {
    Deadline deadline;
    while (const auto message = worker_->receive(deadline)) {
      const auto event = decode<Event>(*message);
      if (event.kind == Event::Kind::idle) return true;
      if (!is_repeated_note(event)) ledger_.take(event);
      if (event.kind == Event::Kind::case_start) {
        last_case_ = event.records.front().name;
        deadline = with_grace(timeout_seconds_);
      }
      if (!ledger_.is_in_case()) deadline = {};
      if (!event.is_byte_progress()) worker_->send({});
    }
    return false;
  }

  /// A new worker loads the tensor again, and makes the same remarks on it.
  bool is_repeated_note(const Event& event) {
    return event.kind == Event::Kind::note && !notes_.insert(event.text).second && has_lost_worker_;
  }

  std::string cause_of_ending() const {
    const WorkerProcess::Ending& ending = worker_->ending();
    return ending.is_timeout ? timeout_reason(timeout_seconds_.value_or(0)) : ending.cause;
  }

  /// Returns whether a new worker should go on with the task. That always gets further, since it is
  /// tried only after this worker has run a case.
  bool account_for_lost_worker(const Task& task) {
    const std::string cause = cause_of_ending();
    worker_.reset();
    has_lost_worker_ = true;
    if (ledger_.is_in_case()) {
      ledger_.fail_case(cause);
    } else if (last_case_.empty()) {
      ledger_.fail_input(
          ResourceError(fmt::format("{}: the worker process ended while loading it: {}",
                                    display_name(task.job.input), cause)));
      return false;
    } else {
      // A kernel may have left a thread running, or damaged the heap.
      observer_.on_input_error(KernelError(
          fmt::format("the worker process ended after the case {}: {}", last_case_, cause)));
    }
    return true;
  }

  void give_up_pipe(const std::string& input) {
    ledger_.fail_input(ResourceError(fmt::format(
        "{}: a pipe cannot be read again after the worker process has ended; save it as "
        "a file to run the remaining cases",
        display_name(input))));
  }

  void dismiss_worker() {
    if (!worker_) return;
    worker_->dismiss(with_grace(timeout_seconds_));
    if (worker_->ending().is_clean) return;
    observer_.on_input_error(KernelError(fmt::format(
        "the worker process failed as it exited, perhaps in a plugin's static destructor: {}",
        cause_of_ending())));
  }

  const BatchPlan& plan_;
  Observer& observer_;
  Ledger ledger_;
  std::optional<WorkerProcess> worker_;
  std::string last_case_;  ///< Of the current worker; empty until it starts one.
  std::optional<double> timeout_seconds_;
  bool has_lost_worker_ = false;
  std::set<std::string> notes_;
};

}  // namespace

void run_supervised(const Batch& batch, Observer& observer) {
  validate(batch);
  const BatchPlan plan(batch, observer, Processes::alone());
  plan.announce(observer);
  Supervisor(plan, observer).run();
}

}  // namespace spbench
