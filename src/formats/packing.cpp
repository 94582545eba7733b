#include "formats/packing.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "formats/format.hpp"

namespace spbench {

int standard_index_bytes(const Matrix& matrix, IndexWidth width) {
  // The signed limit, so that the same arrays suit libraries that index with int.
  const Index largest = std::max({matrix.nnz(), matrix.rows.count, matrix.columns.count});
  const bool fits = largest <= INT32_MAX;
  if (width == IndexWidth::bits32 && !fits) {
    throw Unsupported(
        fmt::format("32-bit indices cannot count to {}; use --index 64", with_commas(largest)));
  }
  return width == IndexWidth::bits64 || !fits ? 8 : 4;
}

void store_indices(std::span<const Index> indices, int bytes, Bytes& array, Index first) {
  with_unsigned(bytes, [&]<class Stored>(Stored) {
    std::ranges::transform(indices, array.as<Stored>() + first,
                           [](Index index) { return static_cast<Stored>(index); });
  });
}

}  // namespace spbench
