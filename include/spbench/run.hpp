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

/// The `index`-th of `count` shares, from 1.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;
};

/// Several sweeps as one run, with unique case names throughout.
struct Batch {
  std::vector<RunOptions> sweeps;
  Shard shard{};
  /// What an earlier try at the batch recorded. The cases that were `ok` do not run again.
  std::vector<Record> earlier{};
};

void run_batch(const Batch& batch, Observer& observer);

/// The names of the cases that `run_batch` would run. It downloads and loads nothing.
std::vector<std::string> list_cases(const Batch& batch, Observer& observer);

}  // namespace spbench
