#include "results/judge/gated_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "base/system/subprocess.hpp"
#include "base/text.hpp"
#include "results/judge/evidence.hpp"
#include "results/saved_results.hpp"

namespace spbench {
namespace {

// The exit codes of `run` that still come with records.
constexpr int kernel_fault_code = 3;
constexpr int machine_could_not_code = 4;

template <class Action>
auto in_name_of(const std::string& option, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw InputError(fmt::format("{}: {}", option, error.what()));
  }
}

std::string describe_failure(const ProcessResult& result, const std::string& option) {
  constexpr std::size_t longest = 4000;
  std::string_view said = result.errors;
  said.remove_prefix(said.size() - std::min(longest, said.size()));
  if (said.ends_with('\n')) said.remove_suffix(1);
  return fmt::format("{}: the command {}{}{}", option,
                     result.exit_code
                         ? fmt::format("exited with {}", *result.exit_code)
                         : fmt::format("was ended by a signal: {}", strsignal(result.signal)),
                     said.empty() ? "" : ", and said:\n", said);
}

[[noreturn]] void report_failure(const ProcessResult& result, const std::string& option) {
  const std::string message = describe_failure(result, option);
  if (result.exit_code == machine_could_not_code || result.signal == SIGKILL)
    throw ResourceError(message);
  if (!result.exit_code || result.exit_code == kernel_fault_code) throw KernelError(message);
  throw InputError(message);
}

}  // namespace

GatedCommand::GatedCommand(const std::string& command, std::string option)
    : option_(std::move(option)),
      words_(in_name_of(option_, [&] { return split_words(command); })) {
  if (words_.empty()) throw InputError(option_ + ": the command is empty");
}

std::vector<std::string> GatedCommand::files() const {
  std::vector<std::string> files;
  for (const std::string& word : words_) {
    for (std::size_t start = 0; start < word.size(); ++start) {
      std::error_code ignored;
      if ((start == 0 || word[start - 1] == '=') &&
          std::filesystem::exists(word.substr(start), ignored))
        files.push_back(word.substr(start));
    }
  }
  return files;
}

std::vector<Record> GatedCommand::run(Observer& observer) {
  const ProcessResult result =
      in_name_of(option_, [&] { return run_process(words_, ErrorStream::apart); });
  const int code = result.exit_code.value_or(0);
  const bool may_have_records = code == kernel_fault_code || code == machine_could_not_code;
  if (!result.succeeded() && (!may_have_records || result.output.empty()))
    report_failure(result, option_);

  if (result.output.find("\nBenchmark ") != std::string::npos && result.output.starts_with("---"))
    throw InputError(option_ +
                     ": the command printed Google Benchmark's table; add --benchmark_format=json");
  std::vector<Record> records = parse_results(result.output, "the output of " + option_).records;
  if (result.exit_code == kernel_fault_code && std::ranges::none_of(records, is_fault))
    report_failure(result, option_);
  if (records.empty()) {
    throw InputError(
        option_ +
        ": the command printed no records; it must print run's CSV or JSON, so leave out -o");
  }
  if (!result.succeeded() && !has_warned_) {
    has_warned_ = true;
    observer.on_warning(describe_failure(result, option_));
  }
  return records;
}

}  // namespace spbench
