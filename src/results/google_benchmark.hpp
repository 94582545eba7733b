// Reads the JSON of Google Benchmark, so that `compare` and `gate` can judge any program that uses
// it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "spbench/record.hpp"

namespace spbench {

/// A record for each benchmark, whose `compute_ms` is its real time. Repetitions come from one
/// process, so they are the samples of one record. The result is empty for any other text. Throws
/// InputError.
std::optional<std::vector<Record>> read_google_benchmark(std::string_view text);

}  // namespace spbench
