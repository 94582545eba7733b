// The packing for the tuned kernel of `--op sddmm`. slim.kernel.hpp describes the layout.
#pragma once

#include "kernels/formats/format.hpp"

namespace spbench::sddmm {

Planner slim_planner();

}  // namespace spbench::sddmm
