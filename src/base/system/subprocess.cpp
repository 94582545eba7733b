#include "base/system/subprocess.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/interruption.hpp"
#include "base/system/descriptor.hpp"
#include "base/system/process_tree.hpp"
#include "base/text.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

/// Returns 0, or the number of the error.
int spawn(std::vector<std::string>& command, std::string& variable, int output, int errors,
          pid_t& child) {
  std::vector<char*> arguments(command.size() + 1, nullptr);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  std::vector<char*> environment;
  const std::string replaced = variable.substr(0, variable.find('=') + 1);
  for (char** next = environ; *next != nullptr; ++next) {
    if (variable.empty() || !std::string_view(*next).starts_with(replaced))
      environment.push_back(*next);
  }
  if (!variable.empty()) environment.push_back(variable.data());
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Our own standard input may be the tensor.
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// Returns false if the deadline passes before the end, or the work is asked to stop.
bool read_in_time(const Descriptor& pipe, const Deadline& deadline, std::string& text) {
  std::array<char, 1 << 16> piece{};
  const std::stop_token& stop = own_stop_token();
  const int most_ms = stop.stop_possible() ? 50 : INT32_MAX;
  while (!deadline.has_passed() && !stop.stop_requested()) {
    pollfd wanted{pipe.get(), POLLIN, 0};
    if (poll(&wanted, 1, deadline.wait_ms(most_ms)) <= 0) continue;
    const ssize_t count = read(pipe.get(), piece.data(), piece.size());
    if (count > 0) {
      text.append(piece.data(), static_cast<std::size_t>(count));
    } else if (count == 0 || errno != EINTR) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::string describe_signal(int signal) {
  if (signal == SIGKILL)
    return "it was killed (signal 9), as the system also does when memory runs out";
  const char* name = strsignal(signal);  // NOLINT(concurrency-mt-unsafe)
  return fmt::format("it crashed: {} (signal {})", name, signal);
}

std::string describe_ending(int status) {
  return WIFSIGNALED(status)
             ? describe_signal(WTERMSIG(status))
             : fmt::format("it ended the process with exit code {}", WEXITSTATUS(status));
}

ProcessResult run_process(std::vector<std::string> command, ErrorStream error_stream,
                          const Deadline& deadline, std::string variable) {
  const auto refusal = [&] {
    const std::string cause = system_error_text();
    return ResourceError(fmt::format("cannot run {}: {}", command.front(), cause));
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw refusal();
  // A second pipe could fill while the first is read, and a file cannot.
  const Descriptor errors(memfd_create("stderr", MFD_CLOEXEC));
  pid_t child = 0;
  const int error = spawn(command, variable, ends[1],
                          error_stream == ErrorStream::apart ? errors.get() : ends[1], child);
  close(ends[1]);
  const Descriptor output(ends[0]);
  if (error != 0) {
    errno = error;
    throw refusal();
  }
  ProcessResult result;
  const bool is_in_time = read_in_time(output, deadline, result.output);
  if (!is_in_time) kill_process_tree(child);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  stop_if_asked();
  if (!is_in_time) deadline.enforce();
  if (WIFEXITED(status)) result.exit_code = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) result.signal = WTERMSIG(status);
  lseek(errors.get(), 0, SEEK_SET);
  result.errors = errors.read_to_end();
  return result;
}

}  // namespace spbench
