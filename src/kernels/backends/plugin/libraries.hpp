#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

/// A variant for each outside library, whether or not it is installed. Their code is in
/// src/kernels/plugins.
std::vector<Registration> library_variants();

}  // namespace spbench
