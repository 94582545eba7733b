#include "bench/run/worker_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/system/process_tree.hpp"
#include "base/system/subprocess.hpp"
#include "base/system/topology.hpp"
#include "base/text.hpp"

namespace spbench {
namespace {

/// A child of the worker may keep the channel open after the worker has gone, so its end must be
/// looked for too. Rarely, since each look wakes this process while a kernel is being timed.
constexpr int look_interval_ms = 1000;

/// With OMP_PROC_BIND, OpenMP has confined this thread to one core, which the worker would inherit.
class UnpinnedThread {
 public:
  UnpinnedThread() {
    if (openmp_pins_threads()) set_thread_affinity(allowed_cpus());
  }
  ~UnpinnedThread() { set_thread_affinity(original_); }
  UnpinnedThread(const UnpinnedThread&) = delete;
  UnpinnedThread& operator=(const UnpinnedThread&) = delete;

 private:
  CpuList original_ = thread_affinity();
};

/// Through a descriptor, which names this very program even after a rebuild has replaced its file.
std::string own_program() {
  static const Descriptor program(open("/proc/self/exe", O_PATH | O_CLOEXEC));
  return fmt::format("/proc/self/fd/{}", program.get());
}

[[noreturn]] void refuse_to_start() {
  throw ResourceError(fmt::format(
      "cannot start a worker process: {}; --in-process runs without one", system_error_text()));
}

}  // namespace

// It starts by exec, since a fork is unsafe once a library has started threads or CUDA.
WorkerProcess::WorkerProcess() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) refuse_to_start();
  channel_.emplace(ends[0]);
  fcntl(ends[0], F_SETFD, FD_CLOEXEC);
  const Descriptor workers_end(ends[1]);
  std::array<std::string, 3> words{"spbench", worker_command, std::to_string(ends[1])};
  std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  const UnpinnedThread unpinned;
  errno =
      posix_spawn(&process_, own_program().c_str(), nullptr, nullptr, arguments.data(), environ);
  if (errno != 0) refuse_to_start();
}

WorkerProcess::~WorkerProcess() { kill(); }

std::optional<std::string> WorkerProcess::receive(const Deadline& deadline) {
  // A process closes its channel a moment before its end can be seen.
  constexpr int exit_interval_ms = 2;
  while (process_ != 0) {
    if (auto message = channel_->receive(deadline.wait_ms(look_interval_ms))) return message;
    if (has_ended(WNOHANG)) break;
    if (deadline.has_passed()) {
      kill();
      ending_.is_timeout = true;
    } else if (channel_->is_closed()) {
      poll(nullptr, 0, exit_interval_ms);
    }
  }
  return std::nullopt;
}

void WorkerProcess::dismiss(const Deadline& deadline) {
  channel_->stop_sending();
  while (receive(deadline)) {
  }
}

bool WorkerProcess::has_ended(int wait_options) {
  int status = 0;
  pid_t found = 0;
  while ((found = waitpid(process_, &status, wait_options)) < 0 && errno == EINTR) {
  }
  if (found == 0) return false;
  process_ = 0;
  ending_.is_clean = status == 0;
  ending_.cause = describe_ending(status);
  return true;
}

void WorkerProcess::kill() {
  if (process_ == 0) return;
  kill_process_tree(process_);
  has_ended(0);
}

}  // namespace spbench
