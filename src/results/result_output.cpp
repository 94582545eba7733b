#include "results/result_output.hpp"

#include <algorithm>
#include <utility>

#include "base/json_value.hpp"

namespace spbench {

ResultOutput::ResultOutput(std::string path, std::unique_ptr<Emitter> emitter)
    : path_(std::move(path)), emitter_(std::move(emitter)), file_(path_) {}

void ResultOutput::take_over(const std::vector<Record>& earlier) {
  for (const Record& record : earlier) {
    if (record.status == Status::ok || record.status == Status::failed)
      earlier_.emplace(json_text(record.name), record);
  }
}

Record ResultOutput::settle(Earlier& earlier, const Record& record) {
  const auto found = earlier.find(json_text(record.name));
  if (found == earlier.end()) return record;
  const Record before = earlier.extract(found).mapped();
  return record.status == Status::skipped && before.status == Status::ok ? before : record;
}

void ResultOutput::keep(const Record& record) {
  unsaved_ += emitter_->record(settle(earlier_, record));
}

bool ResultOutput::add(const Record& record) {
  const Record standing = settle(earlier_, record);
  if (standing.status == Status::ok) is_waiting_ = false;
  save(emitter_->record(standing));
  return standing.status == record.status;
}

void ResultOutput::drop_earlier_failures() {
  const auto is_failure = [](const auto& named) { return named.second.status != Status::ok; };
  if (std::erase_if(earlier_, is_failure) > 0 && has_saved_) write_unsaved();
}

void ResultOutput::save(const std::string& piece) {
  unsaved_ += piece;
  if (!piece.empty() && !is_waiting_) write_unsaved();
}

void ResultOutput::write_unsaved() {
  spare_.reset();
  has_saved_ = true;
  constexpr std::size_t most_bytes_rewritten = 1 << 18;
  const std::string closing = emitter_->closing();
  if (earlier_.empty() && (closing.empty() || unsaved_.size() > most_bytes_rewritten))
    is_appending_ = true;
  if (!appends()) {
    OutputFile replacement(path_);
    replacement.write(unsaved_);
    replacement.write(closing_with(earlier_, {}));
    return replacement.publish();
  }
  if (file_.is_stream() || closing.empty()) {
    file_.write(std::exchange(unsaved_, {}));
    needs_closing_ = true;
  } else {
    file_.write_before_ending(std::exchange(unsaved_, {}), closing);
  }
  file_.publish();
}

OutputFile& ResultOutput::file_for_ending() {
  if (appends()) return file_;
  OutputFile& spare = spare_.emplace(path_);
  spare.write(unsaved_);
  return spare;
}

std::string ResultOutput::closing_with(Earlier earlier, const std::vector<Record>& records) const {
  if (earlier.empty() && records.empty()) return emitter_->closing();
  const std::unique_ptr<Emitter> emitter = emitter_->clone();
  std::string text;
  for (const Record& record : records) text += emitter->record(settle(earlier, record));
  for (const auto& [name, record] : earlier) text += emitter->record(record);
  text += emitter->matrix_done();
  return text + emitter->closing();
}

std::string ResultOutput::ending_with(const std::vector<Record>& records) const {
  if (is_waiting_ && std::ranges::count(records, Status::ok, &Record::status) == 0) return "";
  return (appends() ? unsaved_ : "") + closing_with(earlier_, records);
}

void ResultOutput::finish() {
  if (std::exchange(needs_closing_, false)) file_.write(emitter_->closing());
}

}  // namespace spbench
