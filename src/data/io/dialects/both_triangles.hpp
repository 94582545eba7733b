#pragma once

#include "data/io/loaded_tensor.hpp"

namespace spbench {

/// For a mirrored matrix whose file has entries in both triangles. Where it lists both (i, j) and
/// (j, i), this removes the upper one with its image, and adds a note. Throws BadInput, which
/// blames `line`, if the two disagree. Every process must call it.
void count_pairs_once(LoadedTensor& loaded, Index line, const Processes& processes);

}  // namespace spbench
