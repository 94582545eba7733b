#pragma once
#include <optional>
#include <span>
#include <vector>

#include "base/index.hpp"
#include "kernels/kernel.hpp"

namespace spbench {

/// A read of one row of the operand for each entry of the matrix.
struct GatheredRows {
  const void* columns;  ///< One for each entry, and `kernel::pass_lookahead` more.
  Index column_bytes;
  Index entries;
  std::span<const std::byte> operand;
  Index row_bytes;
};

/// The bytes that one call of a kernel must move.
struct Traffic {
  std::vector<std::span<const std::byte>> read;
  std::vector<std::span<const std::byte>> written;
  std::optional<GatheredRows> gathered{};
  /// The share of what is written that is zeros, which some CPUs move twice as fast.
  double zero_share = 0;
  double flops = 0;  ///< What the call does with the bytes.

  /// Of the arrays that are read and written in order.
  Index bytes() const {
    Index total = 0;
    for (const auto array : written) total += array.size();
    for (const auto array : read) total += array.size();
    return total;
  }
};

/// The arrays that a kernel reads of its format.
std::vector<std::span<const std::byte>> contents_read(const Packed& packed, std::size_t mode = 0);

/// Of one call. What it reads ends with the operands.
Traffic traffic_of(const KernelParts& kernel,
                   const std::vector<std::span<const std::byte>>& operands,
                   std::span<const std::byte> result, std::size_t mode = 0);

}  // namespace spbench
