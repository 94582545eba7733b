#pragma once

#include <string_view>

#include "spbench/observer.hpp"
#include "spbench/options.hpp"

namespace spbench {

std::string_view version();

/// Times every case that `options` names and hands each record to `observer` as it finishes.
/// Throws InputError on bad options. The memory budget and the threads belong to the process, so
/// make one call at a time.
void run(const RunOptions& options, Observer& observer);

}  // namespace spbench
