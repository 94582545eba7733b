#include "cli/resumed_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/system/descriptor.hpp"
#include "base/system/file_lock.hpp"
#include "base/text.hpp"

namespace spbench::cli {

SavedResults read_to_resume(const std::string& output, const EmitForm& form) {
  if (is_stream_path(output) || !form.is_readable)
    throw InputError("--resume needs -o to name a CSV, JSON or JSON Lines file");
  std::error_code ignored;
  if (!std::filesystem::exists(output, ignored)) return {};
  SavedResults saved = parse_results(read_whole_file(output), output);

  if (saved.records.empty()) return saved;
  if (saved.form == google_benchmark_form)
    throw InputError(output + " holds Google Benchmark's JSON, which cannot be resumed");
  if (saved.form != form.name) {
    throw InputError(
        fmt::format("{} holds {}, so resume it with --emit {}", output, saved.form, saved.form));
  }
  if (!saved.unknown_fields.empty()) {
    throw InputError(fmt::format("{} has the field {}, which resuming would lose", output,
                                 excerpt(*saved.unknown_fields.begin())));
  }
  return saved;
}

bool holds_results(const std::string& output, const EmitForm& form) {
  std::error_code error;
  if (is_stream_path(output) || std::filesystem::file_size(output, error) == 0 || error)
    return false;
  if (!form.is_readable) return true;
  try {
    const std::vector<Record> records = parse_results(read_whole_file(output), output).records;
    return std::ranges::count(records, Status::ok, &Record::status) > 0;
  } catch (const InputError&) {
    return true;
  }
}

}  // namespace spbench::cli
