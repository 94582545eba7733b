#include "bench/run/ledger.hpp"

#include <algorithm>
#include <utility>

#include "base/timing/statistics.hpp"

namespace spbench {

Ledger::Ledger(const BatchPlan& plan, Observer& observer, CaseGuard* guard)
    : plan_(plan), observer_(observer), guard_(guard) {
  for (const auto& [name, fingerprint] : plan.done())
    progress_.by_name[name] = {Progress::settled, fingerprint};
}

void Ledger::begin(const Task& task) {
  task_ = &task;
  order_ = task.job.order;
  has_lost_a_case_ = false;
}

void Ledger::take(const Event& event) {
  using enum Event::Kind;
  switch (event.kind) {
    case note: return observer_.on_note(event.text);
    case warning: return observer_.on_warning(event.text);
    case load_progress: return observer_.on_load_progress(event.text, event.count, event.total);
    case download_progress:
      return observer_.on_download_progress(event.text, event.count, event.total);
    case case_progress:
      return observer_.on_case_start(event.text, event.count, event.total.value_or(0));
    case loaded: order_ = event.count; return;
    case matrix_start:
      // A new worker process starts the same matrix again.
      if (is_in_matrix()) return;
      for (const Record& record : event.records) matrix_names_.push_back(record.name);
      return;
    case case_start: return start_case(event);
    case case_end: return end_case(event.records);
    case matrix_end: return end_matrix();
    case input_error: try { event.fault.raise();
      } catch (const Error& error) {
        return fail_input(error);
      }
    case idle: return;
    case fatal_error: event.fault.raise();
  }
}

void Ledger::finish() {
  for (std::size_t i = 0; i < plan_.sweeps().size(); ++i) {
    const std::string& path = plan_.sweeps()[i].options().result_file;
    if (!path.empty() && awaits_result(i))
      observer_.on_warning(path + " was not written: no case ran and gave a correct result");
  }
}

bool Ledger::is_owed(const std::string& name) const {
  return progress_.rounds_of(name) < sweep().options().rounds;
}

void Ledger::start_case(const Event& event) {
  at_risk_ = event.records;
  if (guard_ == nullptr) return;
  std::vector<Record> others = pooled();
  std::erase_if(others, [&](const Record& other) {
    return std::ranges::count(at_risk_, other.name, &Record::name) > 0;
  });
  guard_->arm(others, at_risk_, sweep().options().timeout_seconds);
}

void Ledger::end_case(const std::vector<Record>& records) {
  at_risk_.clear();
  if (guard_ != nullptr) guard_->disarm();
  if (records.front().status == Status::ok) right_sweeps_.insert(task_->sweep);
  for (const Record& record : records) {
    // An earlier run may have saved some of a case's steps.
    if (!is_owed(record.name)) continue;
    Progress::Entry& entry = progress_.by_name[record.name];
    entry = {record.status == Status::ok ? entry.rounds + 1 : Progress::settled,
             record.fingerprint};
    if (sweep().options().rounds == 1) {
      observer_.on_record(record);
    } else {
      held_[record.name].push_back(record);
    }
  }
}

std::vector<Record> Ledger::pooled() const {
  std::vector<Record> records;
  for (const std::string& name : matrix_names_) {
    if (held_.contains(name)) records.push_back(pool_rounds(held_.at(name)));
  }
  return records;
}

void Ledger::report_held() {
  for (const Record& record : pooled()) observer_.on_record(record);
  held_.clear();
  matrix_names_.clear();
}

void Ledger::end_matrix() {
  report_held();
  observer_.on_matrix_done();
}

void Ledger::fail_case(const std::string& reason) {
  has_lost_a_case_ = true;
  std::vector<Record> records = at_risk_;
  for (Record& record : records) {
    record.status = Status::failed;
    record.reason = reason;
  }
  end_case(records);
}

bool Ledger::has_cases_left() {
  const auto has_owed = [&](const std::vector<std::string>& names) {
    return std::ranges::any_of(names, [&](const std::string& name) { return is_owed(name); });
  };
  if (is_in_matrix() && !has_owed(matrix_names_)) end_matrix();
  return has_owed(sweep().case_names(task_->job, order_));
}

void Ledger::fail_input(const Error& error) {
  observer_.on_input_error(error);
  // A lone input's error says it all.
  if (plan_.is_lone() && !has_lost_a_case_ && !is_in_matrix()) return;
  report_held();
  for (PlannedCase& planned : sweep().cases(task_->job, order_)) {
    planned.record.status = Status::skipped;
    planned.record.reason = error.what();
    for (const Record& record : planned.records()) {
      if (progress_.rounds_of(record.name) == 0) observer_.on_record(record);
    }
  }
  observer_.on_matrix_done();
}

}  // namespace spbench
