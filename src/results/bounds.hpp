// What bounds a case: an estimate of where a call's time goes, from the fields of its record.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "spbench/record.hpp"

namespace spbench {

struct Cause {
  const char* heading;
  const char* words;
  const char* remedy;
};

/// In the order of `TimeSplit::shares`.
inline constexpr std::array causes{
    Cause{"streaming", "bytes streamed", "Only a format with fewer bytes can be much faster."},
    Cause{"scattered", "scattered reads",
          "Reordering or blocking the columns may bring the reads closer together."},
    Cause{"imbalance", "imbalance between threads",
          "Share the work more evenly among the threads."},
    Cause{"overhead", "overhead of threads", "The work is too small for so many threads."},
    Cause{"the rest", "its own instructions",
          "Look at its arithmetic, its decoding and its branches."}};

struct TimeSplit {
  /// They add up to 1. One that was not measured is empty, and its time is part of the rest.
  std::array<std::optional<double>, causes.size()> shares;

  const Cause& largest() const;
  /// The largest cause in words, which admit it if the rest may hide a cause that was not measured.
  std::string verdict() const;
  /// A sentence on what would help.
  std::string advice() const;
};

/// `limit_ms` over `compute_ms`. Noise can take it a little past 1. Far past it, something
/// disturbed the limit's pass, and the result is empty.
std::optional<double> share_of_peak(const Record& record);

/// Empty for a case that has no time or no limit.
std::optional<TimeSplit> split_time(const Record& record);

/// How to read a table of the shares.
inline constexpr const char* shares_legend =
    "The shares estimate where a call's time goes: streaming the format's bytes, reading the "
    "operand "
    "at scattered places, waiting for the busiest thread, starting and joining the threads, and "
    "the "
    "rest.";

}  // namespace spbench
