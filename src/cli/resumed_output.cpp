#include "cli/resumed_output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/text.hpp"
#include "system/file_lock.hpp"

namespace spbench::cli {
namespace {

bool is_stream_path(const std::string& output) {
  std::error_code ignored;
  return output == "-" || output == "/dev/stdout" ||
         (std::filesystem::exists(output, ignored) &&
          !std::filesystem::is_regular_file(output, ignored));
}

}  // namespace

OutputClaim::OutputClaim(const std::string& output, bool is_batch) {
  if (is_stream_path(output)) return;
  // Saving replaces the output's own file, which would shed a lock on it.
  std::filesystem::path lock(output);
  path_ = lock.replace_filename('.' + lock.filename().string() + ".lock");
  if (!is_batch && access(path_.c_str(), F_OK) != 0) return;
  if (access((lock.parent_path() / ".").c_str(), W_OK) != 0)
    throw InputError(fmt::format("{}: cannot write: {}", output, system_error_text()));
  lock_ = open_locked(path_, [&] {
    throw InputError(output +
                     ": another run is writing it; wait for it, or give this one an -o of its own");
  });
}

OutputClaim::~OutputClaim() {
  if (lock_) unlink(path_.c_str());
}

SavedResults read_to_resume(const std::string& output, const EmitForm& form) {
  if (is_stream_path(output) || !form.is_readable)
    throw InputError("--resume needs -o to name a CSV, JSON or JSON Lines file");
  std::error_code ignored;
  if (!std::filesystem::exists(output, ignored)) return {};
  SavedResults saved = parse_results(read_whole_file(output), output);

  if (saved.records.empty()) return saved;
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

}  // namespace spbench::cli
