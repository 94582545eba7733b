#include "cli/resumed_output.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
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
  std::error_code ignored;
  std::filesystem::path lock = std::filesystem::weakly_canonical(output, ignored);
  if (lock.empty()) lock = output;
  constexpr std::size_t longest_name_kept = 240;
  path_ =
      lock.replace_filename('.' + lock.filename().string().substr(0, longest_name_kept) + ".lock");
  if (access((lock.parent_path() / ".").c_str(), W_OK) != 0)
    throw InputError(fmt::format("{}: cannot write: {}", output, system_error_text()));
  const auto refuse = [&] {
    throw InputError(output +
                     ": another run is writing it; wait for it, or give this one an -o of its own");
  };
  lock_ = open_locked(path_, refuse, !is_batch);
}

// The last of the runs that share the lock removes its file.
OutputClaim::~OutputClaim() {
  if (lock_ && (flock(lock_->get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK))
    unlink(path_.c_str());
}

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

}  // namespace spbench::cli
