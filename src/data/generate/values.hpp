#pragma once

#include "data/generate/pattern.hpp"
#include "data/io/write/write_tensor.hpp"

namespace spbench::generate {

enum class ValueKind {
  ones,
  random,     ///< In [-1, 1).
  symmetric,  ///< Random, and equal at (i, j) and (j, i).
  counts,     ///< Mostly 1, with a long tail.
  totals,     ///< Sums of packet lengths, from 40 up.
  logarithms  ///< log(1 + count).
};

/// A value depends only on the seed and its coordinates.
EntryView with_values(Pattern pattern, ValueKind kind, Index seed);

}  // namespace spbench::generate
