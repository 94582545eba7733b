#include "bench/limits/traffic.hpp"

namespace spbench {

std::vector<std::span<const std::byte>> contents_read(const Packed& packed, std::size_t mode) {
  std::vector<std::span<const std::byte>> contents;
  for (const FormatArray* array : packed.arrays_read(mode)) contents.push_back(array->contents());
  return contents;
}

Traffic traffic_of(const KernelParts& kernel,
                   const std::vector<std::span<const std::byte>>& operands,
                   std::span<const std::byte> result, std::size_t mode) {
  const Primitive& primitive = kernel.primitive();
  Traffic traffic{.read = contents_read(*kernel.packed, mode),
                  .written = {result},
                  .flops = primitive.flops(kernel.input, kernel.problem())};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Index most = primitive.operand_bytes_read(kernel.input, kernel.problem(), i, mode);
    traffic.read.push_back(operands[i].first(std::min<Index>(operands[i].size(), most)));
  }
  return traffic;
}

}  // namespace spbench
