#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/deadline.hpp"
#include "base/json_value.hpp"
#include "base/system/cache.hpp"
#include "base/system/channel.hpp"
#include "kernels/backends/python/script.hpp"

namespace spbench {

/// An interpreter that runs python/spbench_host/server.py for one kernel.
///
/// Idle OpenMP threads spin for a while, and would take the cores from whichever process has work.
/// So the interpreter is frozen between requests, and our own threads sleep during one.
///
/// All but the destructor need a Team of `threads` alive, whose places the interpreter takes.
class PythonProcess {
 public:
  /// An empty `interpreter` takes the default. Throws ResourceError if it cannot run the server.
  PythonProcess(const std::string& interpreter, const Script& script, int threads,
                const Deadline& deadline);
  ~PythonProcess();
  PythonProcess(const PythonProcess&) = delete;
  PythonProcess& operator=(const PythonProcess&) = delete;

  /// Throws Unsupported if the kernel declines, and KernelError if it fails, crashes or passes the
  /// deadline.
  Json ask(const Json& request);

 private:
  void start(std::vector<std::string> command, const std::string& briefing);
  /// Empty if the process has ended.
  std::optional<std::string> await_reply();
  bool has_ended() const;
  /// Kills it and all that it has started, and returns how it ended.
  int stop();

  int threads_;
  Deadline deadline_;
  std::optional<ScratchFolder> folder_;
  std::optional<Channel> channel_;
  pid_t process_ = 0;
};

}  // namespace spbench
