// What is derived from an entry's coordinates alone, and so is the same for every spelling, order
// and flattening of a file.
#pragma once

#include <string>

#include "base/system/processes.hpp"
#include "data/tensor/matrix.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// Sixteen hex digits over the shape and the entries. Saved results are matched by it, so its
/// definition can never change.
/// With several processes, it is that of all their matrices as one.
std::string fingerprint(const Matrix& matrix, const Processes& processes = Processes::alone());

/// Applies `--values`. A random value lies in [-1, 1) and depends on the seed and the coordinates.
void replace_values(Matrix& matrix, Values values, std::uint64_t seed);

}  // namespace spbench
