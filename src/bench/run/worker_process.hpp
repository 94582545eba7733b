#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "base/deadline.hpp"
#include "base/system/channel.hpp"

namespace spbench {

/// The word after the program's name that makes it a worker. The channel's descriptor follows.
inline constexpr const char* worker_command = "--worker";

/// The supervisor's handle on a worker: this program, started again. It is killed with the object.
class WorkerProcess {
 public:
  struct Ending {
    bool is_clean = false;  ///< It exited with 0.
    bool is_timeout = false;
    std::string cause;
  };

  /// Throws ResourceError.
  WorkerProcess();
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;

  /// A worker that has gone shows at the next `receive`.
  void send(const std::string& message) const { channel_->send(message); }
  /// Empty once the worker has ended, or has been killed at the deadline.
  std::optional<std::string> receive(const Deadline& deadline);
  /// Tells it that no job will follow, and waits for it to end.
  void dismiss(const Deadline& deadline);

  /// Known once it has ended.
  const Ending& ending() const { return ending_; }

 private:
  bool has_ended(int wait_options);
  void kill();

  std::optional<Channel> channel_;
  pid_t process_ = 0;  ///< 0 once it has ended.
  Ending ending_;
};

}  // namespace spbench
