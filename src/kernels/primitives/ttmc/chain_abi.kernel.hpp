// What the host must know of TTMc's kernel to give it scratch space.
#pragma once

#include "kernels/shared/abi.hpp"

namespace spbench::kernel {

/// The children whose sums are added to their parent's together.
inline constexpr int chain_batch = 4;

constexpr Size in_whole_lines(Size bytes) { return (bytes + 63) / 64 * 64; }

}  // namespace spbench::kernel
