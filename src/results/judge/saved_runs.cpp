#include "results/judge/saved_runs.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <ctime>
#include <filesystem>
#include <random>

#include "results/forms.hpp"

namespace spbench {
namespace {

/// Several jobs may start in one second, and share the folder.
std::string new_file_in(const std::filesystem::path& folder, std::string time) {
  make_folder(folder);
  std::erase(time, ':');
  return folder / fmt::format("gate-{}-{:08x}.jsonl", time, std::random_device()());
}

}  // namespace

SavedRuns::SavedRuns(const std::string& folder)
    : start_(fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))),
      file_(new_file_in(folder, start_)),
      emitter_(make_json_lines_emitter({})) {}

void SavedRuns::add(std::vector<Record> records) {
  std::string lines;
  for (Record& record : records) {
    record.time = start_;
    lines += emitter_->record(record);
  }
  file_.write(lines);
  file_.publish();
}

}  // namespace spbench
