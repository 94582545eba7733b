#include "kernels/backends/python/python_process.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <functional>

#include "base/embedded.hpp"
#include "base/interruption.hpp"
#include "base/system/descriptor.hpp"
#include "base/system/on_threads.hpp"
#include "base/system/subprocess.hpp"
#include "base/system/topology.hpp"
#include "base/text.hpp"
#include "base/unsupported.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

// python/spbench_host has these numbers too.
constexpr int channel_in_python = 3;
constexpr int lacks_numpy = 97;

constexpr int python_look_interval_ms = 200;

std::string default_interpreter() {
  // The Python package sets this to its own.
  const char* named = std::getenv("SPBENCH_PYTHON");  // NOLINT(concurrency-mt-unsafe)
  return named != nullptr && *named != 0 ? named : "python3";
}

std::string briefing_for(int threads) {
  std::vector<CpuList> cpus(static_cast<std::size_t>(threads));
  on_threads(threads, [&](int part) { cpus[static_cast<std::size_t>(part)] = thread_affinity(); });
  Json sources;
  for (const auto& [path, source] : embedded_files()) {
    if (path.starts_with(python_folder))
      sources[std::string(path.substr(python_folder.size()))] = source;
  }
  return json_text({{"sources", sources}, {"cpus", cpus}});
}

void while_the_team_sleeps(int threads, const std::function<void()>& wait) {
  std::atomic<bool> is_over = false;
  std::exception_ptr failure;
  on_threads(threads, [&](int part) {
    if (part > 0) return is_over.wait(false);
    try {
      wait();
    } catch (...) {
      failure = std::current_exception();
    }
    is_over = true;
    is_over.notify_all();
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

PythonProcess::PythonProcess(const std::string& interpreter, const Script& script, int threads,
                             const Deadline& deadline)
    : threads_(threads), deadline_(deadline) {
  const std::string python = interpreter.empty() ? default_interpreter() : interpreter;
  if (!script.program.empty()) folder_.emplace();
  start({python, "-c", std::string(embedded_file("python/spbench_host/boot.py")),
         script.path.empty() ? script.module : script.path, script.program,
         folder_ ? folder_->path() : ""},
        briefing_for(threads));
  if (await_reply()) return;
  const int status = stop();
  if (WIFEXITED(status) && WEXITSTATUS(status) == lacks_numpy) {
    throw ResourceError(fmt::format(
        "{} has no NumPy; install it with pip, or name another interpreter with --python", python));
  }
  throw ResourceError(fmt::format("{} does not work as Python 3.9 or later with NumPy: {}", python,
                                  describe_ending(status)));
}

// It gets a moment to end by itself, so that its files are flushed and its exit handlers run.
PythonProcess::~PythonProcess() {
  if (process_ == 0) return;
  channel_->stop_sending();
  kill(-process_, SIGCONT);
  const Deadline patience(timeout_grace_seconds / 2);
  while (!has_ended() && !patience.has_passed()) poll(nullptr, 0, 2);
  stop();
}

void PythonProcess::start(std::vector<std::string> command, const std::string& briefing) {
  const auto refuse = [&] {
    throw ResourceError(fmt::format("cannot run {}: {}; name an interpreter with --python",
                                    command.front(), system_error_text()));
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) refuse();
  channel_.emplace(ends[0]);
  const Descriptor pythons_end(ends[1]);
  const Descriptor input(memfd_create("briefing", MFD_CLOEXEC));
  if (!write_all(input.get(), briefing) || lseek(input.get(), 0, SEEK_SET) != 0) refuse();

  std::vector<char*> arguments(command.size() + 1, nullptr);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, pythons_end.get(), channel_in_python);
  // In a group of its own, one signal reaches its children too.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error =
      posix_spawnp(&process_, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) refuse();
}

Json PythonProcess::ask(const Json& request) {
  if (process_ == 0) throw KernelError("its process has ended");
  std::optional<std::string> text;
  while_the_team_sleeps(threads_, [&] {
    channel_->send(json_text(request));
    kill(-process_, SIGCONT);
    text = await_reply();
  });
  if (!text) throw KernelError(describe_ending(stop()));
  Json reply = Json::parse(*text);
  if (reply.contains("declined")) throw Unsupported(reply["declined"].get<std::string>());
  if (reply.contains("failed")) throw KernelError(reply["failed"].get<std::string>());
  return reply;
}

std::optional<std::string> PythonProcess::await_reply() try {
  for (;;) {
    if (auto reply = channel_->receive(deadline_.wait_ms(python_look_interval_ms))) {
      kill(-process_, SIGSTOP);
      return reply;
    }
    // A child of its own may keep the channel open, and a channel closes just before its process.
    if (has_ended()) return std::nullopt;
    if (channel_->is_closed()) poll(nullptr, 0, 2);
    stop_if_asked();
    deadline_.enforce();
  }
} catch (...) {
  stop();
  throw;
}

// It is not reaped here, so that its number cannot pass to another group before `stop`.
bool PythonProcess::has_ended() const {
  siginfo_t ending{};
  return waitid(P_PID, static_cast<id_t>(process_), &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         ending.si_pid != 0;
}

int PythonProcess::stop() {
  kill(-process_, SIGKILL);
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return status;
}

}  // namespace spbench
