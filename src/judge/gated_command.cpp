#include "judge/gated_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "core/process.hpp"
#include "core/text.hpp"
#include "judge/evidence.hpp"
#include "results/saved_results.hpp"

namespace spbench {
namespace {

// The exit codes of `run` that still come with records.
constexpr int kernel_fault_code = 3;
constexpr int machine_could_not_code = 4;

ProcessResult start(const std::string& command, const std::string& option) {
  try {
    const std::vector<std::string> words = split_words(command);
    if (words.empty()) throw InputError("the command is empty");
    return run_process(words, ErrorStream::apart);
  } catch (const Error& error) {
    throw InputError(fmt::format("{}: {}", option, error.what()));
  }
}

[[noreturn]] void report_failure(const ProcessResult& result, const std::string& option) {
  constexpr std::size_t longest = 4000;
  const std::string_view said =
      std::string_view(result.errors)
          .substr(result.errors.size() - std::min(longest, result.errors.size()));
  const std::string message = fmt::format(
      "{}: the command {}{}{}", option,
      result.exit_code ? fmt::format("exited with {}", *result.exit_code)
                       : fmt::format("was ended by a signal: {}", strsignal(result.signal)),
      said.empty() ? "" : ", and said:\n", said);
  if (result.exit_code == machine_could_not_code || result.signal == SIGKILL)
    throw ResourceError(message);
  if (!result.exit_code || result.exit_code == kernel_fault_code) throw KernelError(message);
  throw InputError(message);
}

}  // namespace

std::vector<Record> run_gated_command(const std::string& command, const std::string& option) {
  const ProcessResult result = start(command, option);
  const bool may_have_records =
      result.exit_code == kernel_fault_code || result.exit_code == machine_could_not_code;
  if (!result.succeeded() && (!may_have_records || result.output.empty()))
    report_failure(result, option);

  std::vector<Record> records = parse_results(result.output, "the output of " + option).records;
  if (result.exit_code == kernel_fault_code && std::ranges::none_of(records, is_fault))
    report_failure(result, option);
  if (records.empty()) {
    throw InputError(option +
                     ": the command printed no records; it must print run's CSV or JSON, "
                     "so leave out -o");
  }
  return records;
}

}  // namespace spbench
