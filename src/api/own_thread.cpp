#include "api/own_thread.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <future>
#include <system_error>
#include <thread>
#include <utility>

#include "base/interruption.hpp"
#include "base/system/memory.hpp"
#include "base/unsupported.hpp"
#include "base/wording.hpp"

namespace spbench::api {

void on_own_thread(const Poll& poll, int threads, const std::function<void()>& work) {
  const int usual_threads = omp_get_max_threads();
  const Caller caller = own_caller() == Caller::python ? Caller::python : Caller::cpp;
  std::packaged_task<void(std::stop_token)> task([&](std::stop_token token) {
    own_stop_token() = std::move(token);
    own_caller() = caller;
    std::fesetenv(FE_DFL_ENV);
    omp_set_num_threads(threads > 0 ? std::min(threads, omp_get_num_procs()) : usual_threads);
    memory::set_limit(std::nullopt);
    work();
  });
  std::future<void> done = task.get_future();
  // If `poll` throws, the thread's destructor asks it to stop, and waits for it.
  std::jthread thread;
  try {
    thread = std::jthread(std::move(task));
  } catch (const std::system_error& error) {
    throw ResourceError(fmt::format("cannot start a thread: {}", error.what()));
  }
  while (poll && done.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) poll();
  try {
    done.get();
  } catch (const Unsupported& refusal) {
    throw InputError(refusal.what());
  }
}

}  // namespace spbench::api
