#pragma once

#include <optional>

#include "algorithms/factors.hpp"
#include "algorithms/tucker/dense.hpp"

namespace spbench::hooi {

/// The leading left singular vectors of a mode's product, as orthonormal columns with a row for
/// each owned row. Where the product has too few, arbitrary ones complete them. There are as many
/// as the mode's rank, or as its stored rows if those are fewer.
///
/// It returns nothing if the product overflows. It needs a Team of the problem's size alive.
std::optional<Dense> leading_singular_vectors(const Factors& factors, std::size_t mode);

}  // namespace spbench::hooi
