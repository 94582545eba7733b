#include "bench/plan/earlier_records.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "base/json_value.hpp"
#include "base/text.hpp"

namespace spbench {

EarlierRecords::EarlierRecords(std::vector<Record> records) : records_(std::move(records)) {
  for (std::size_t i = 0; i < records_.size(); ++i) {
    positions_.emplace(records_[i].name, i);
    if (records_[i].status == Status::failed) failed_tensors_.insert(records_[i].tensor);
  }
}

void EarlierRecords::claim(const std::string& name) {
  claimed_.insert(name);
  if (records_.empty() || positions_.contains(name)) return;
  // JSON cannot hold a name that is not UTF-8, so its record came back under another. Several names
  // may have become the same, and each takes one record.
  const auto saved_name = Json::parse(json_text(name)).get<std::string>();
  const auto found = positions_.lower_bound(saved_name);
  if (found == positions_.end() || found->first != saved_name) return;
  records_[found->second].name = name;
  positions_.emplace(name, found->second);
  positions_.erase(found);
}

const Record* EarlierRecords::timed_record(const std::string& name) const {
  for (auto [next, end] = positions_.equal_range(name); next != end; ++next) {
    if (records_[next->second].status == Status::ok) return &records_[next->second];
  }
  return nullptr;
}

void EarlierRecords::outdate(const std::string& name, const std::string& cause) {
  outdated_names_.insert(name);
  Outdated& outdated = outdated_by_cause_[cause];
  if (outdated.count++ == 0) outdated.example = name;
}

void EarlierRecords::follow_first_rank(const Processes& processes) {
  std::string text;
  for (const std::string& name : outdated_names_) text += name + '\0';
  processes.broadcast(text);
  std::istringstream names(text);
  for (std::string name; std::getline(names, name, '\0');) outdated_names_.insert(name);
}

std::map<std::string, std::optional<std::string>> EarlierRecords::done() const {
  std::map<std::string, std::optional<std::string>> fingerprints;
  for (const Record& record : records_) {
    if (record.status == Status::ok && !outdated_names_.contains(record.name))
      fingerprints.emplace(record.name, record.fingerprint);
  }
  return fingerprints;
}

void EarlierRecords::announce(Observer& observer) const {
  for (const Record& record : records_) {
    const bool is_claimed =
        claimed_.contains(record.name) || claimed_tensors_.contains(record.tensor);
    if (!outdated_names_.contains(record.name) && (record.status == Status::ok || !is_claimed))
      observer.on_kept(record);
  }
  for (const auto& [cause, outdated] : outdated_by_cause_) {
    observer.on_note(fmt::format("{} changed, so {} again, such as {}", cause,
                                 counted(outdated.count, "case runs", "cases run"),
                                 outdated.example));
  }
  if (unchecked_ == 0) return;
  observer.on_note(
      fmt::format("{} kept without a check for a changed tensor, plugin or compiler, because the "
                  "saved results have no 'sources' field",
                  counted(unchecked_, "record is", "records are")));
}

}  // namespace spbench
