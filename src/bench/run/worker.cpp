#include "bench/run/worker.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <deque>

#include "base/system/channel.hpp"
#include "bench/run/messages.hpp"
#include "bench/run/sweep_runner.hpp"

namespace spbench {
namespace {

class Worker {
 public:
  explicit Worker(int channel_descriptor) : channel_(channel_descriptor) {}

  void serve() {
    try {
      if (const auto briefing = channel_.receive()) start(decode<Briefing>(*briefing));
      while (const auto message = wait_for_job()) {
        const auto assignment = decode<Assignment>(*message);
        runners_.at(assignment.sweep).run(assignment.job, assignment.progress);
      }
    } catch (const std::exception& error) {
      channel_.send(encode(Event::of_error(Event::Kind::fatal_error, error)));
    }
  }

 private:
  void start(const Briefing& briefing) {
    // The supervisor has made the same plans, and has given their warnings.
    Observer silent;
    for (const SpeltOptions& sweep : briefing)
      runners_.emplace_back(plans_.emplace_back(parse_options(sweep), silent), events_);
    // `--write-result -` has a descriptor of its own by now.
    divert_standard_output();
    for (SweepRunner& runner : runners_) runner.start(runners_.size() > 1);
  }

  std::optional<std::string> wait_for_job() {
    channel_.send(encode(Event{Event::Kind::idle}));
    return channel_.receive();
  }

  // It waits until the supervisor has dealt with the event. So saving a record never runs beside a
  // phase that is being timed, and messages keep their order with what a kernel prints.
  void report(const Event& event) {
    constexpr double progress_interval_ms = 50;
    if (event.is_byte_progress()) {
      if (since_progress_.elapsed_ms() < progress_interval_ms) return;
      since_progress_ = {};
    }
    if (!channel_.send(encode(event)) || (!event.is_byte_progress() && !channel_.receive()))
      std::_Exit(EXIT_FAILURE);
  }

  Channel channel_;
  EventObserver events_{[this](const Event& event) { report(event); }};
  Stopwatch since_progress_;
  std::deque<SweepPlan> plans_;
  std::deque<SweepRunner> runners_;
};

}  // namespace

void divert_standard_output() {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  static_cast<void>(std::setvbuf(stdout, nullptr, _IONBF, 0));
}

void serve_supervisor(int channel_descriptor) {
  // If the supervisor has gone before this call, the channel is closed and ends the worker.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "spbench");
  fcntl(channel_descriptor, F_SETFD, FD_CLOEXEC);
  Worker(channel_descriptor).serve();
}

}  // namespace spbench
