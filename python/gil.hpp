// Calls run without the GIL, so Python may exit or fork while one is under way on another thread.
// The guards here make both wait until that is safe.
#pragma once

#include <nanobind/nanobind.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "base/wording.hpp"

namespace spbench::python {

inline std::atomic<int> calls_under_way = 0;
inline std::atomic<int> products_under_way = 0;
inline std::thread::id exiting_thread;  ///< The GIL guards it.

inline void wait_for_none(const std::atomic<int>& under_way) {
  while (under_way > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

inline void raise_if_exiting() {
  if (exiting_thread == std::thread::id() || exiting_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nanobind::python_error();
}

/// Releases the GIL for as long as it lives.
template <bool IsProduct>
class WithoutGil {
 public:
  WithoutGil() {
    raise_if_exiting();
    ++calls_under_way;
    if (IsProduct) ++products_under_way;
    own_caller() = Caller::python;
    state_ = PyEval_SaveThread();
  }
  ~WithoutGil() {
    if (IsProduct) --products_under_way;
    PyEval_RestoreThread(state_);
    --calls_under_way;
  }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* state_;
};

/// Late in its exit, Python kills any thread that takes the GIL back, which C++ cannot survive. So
/// the calls on daemon threads end before that, with SystemExit.
inline void end_calls_for_exit() {
  exiting_thread = std::this_thread::get_id();
  const nanobind::gil_scoped_release no_gil;
  wait_for_none(calls_under_way);
}

/// A product holds its matrix's lock, which nobody would release in the child. Python forks with
/// the GIL held, so no new product can start meanwhile.
inline void guard_forks() {
  pthread_atfork([] { wait_for_none(products_under_way); }, nullptr, [] { calls_under_way = 0; });
}

}  // namespace spbench::python
