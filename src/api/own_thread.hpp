#pragma once

#include <functional>

#include "spbench/tensor.hpp"

namespace spbench::api {

/// Runs `work` on a new thread, and rethrows what it throws. That thread has the default
/// floating-point mode and OpenMP threads of its own, so the work neither depends on the caller's
/// settings nor changes them. Meanwhile the caller's thread is free to `poll`.
///
/// `threads` limits the work's parallel loops. With 0, they get the caller's OpenMP default.
void on_own_thread(const Poll& poll, int threads, const std::function<void()>& work);

}  // namespace spbench::api
