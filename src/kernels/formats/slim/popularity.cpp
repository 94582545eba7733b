#include "kernels/formats/slim/popularity.hpp"

#include <array>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

namespace spbench::slim {
namespace {

Buffer<std::uint32_t> count_sample(const Matrix& matrix) {
  const Index wanted = std::max(Index{1} << 20, 4 * matrix.columns.count);
  const Index stride = batch_size * std::max<Index>(1, matrix.nnz() / wanted);
  Buffer<std::uint32_t> counts(matrix.columns.count, 0);
  Buffer<Index> columns;
  for (Index first = 0; first < matrix.nnz(); first += stride) {
    matrix.column_ids.read({first, std::min(first + batch_size, matrix.nnz())}, columns);
    for (const Index column : columns) ++counts[column];
  }
  return counts;
}

}  // namespace

bool reads_are_scattered(const Matrix& matrix, const Problem& problem, const Tuning& tuning) {
  constexpr Index stretches = 8;
  constexpr Index stretch_entries = Index{1} << 14;
  // A direct-mapped cache stands in for the real one.
  std::vector<Index> lines(
      std::bit_floor(std::clamp<Index>(problem.cache(1) / cache_line_bytes, 1, 4096)), nowhere);
  const Index element_bytes = problem.element_bytes();
  Buffer<Index> columns;
  Index reads = 0;
  Index misses = 0;
  for (Index stretch = 0; stretch < stretches; ++stretch) {
    const Range own = share(matrix.nnz(), stretch, stretches);
    matrix.column_ids.read({own.begin, std::min(own.end, own.begin + stretch_entries)}, columns);
    reads += columns.size();
    for (const Index column : columns) {
      const Index line = column * element_bytes / cache_line_bytes;
      misses += std::exchange(lines[line & (lines.size() - 1)], line) != line ? 1 : 0;
    }
  }
  return real(misses) >= tuning.scattered_share * real(reads);
}

// Columns of like popularity keep their order, so gathering the operand reads it in a few sweeps.
Buffer<std::uint32_t> columns_by_popularity(const Matrix& matrix, const Tuning& tuning) {
  const Buffer<std::uint32_t> counts = count_sample(matrix);
  const auto rarity = [](std::uint32_t count) {
    return static_cast<Index>(std::countl_zero(count));
  };
  std::array<Index, 33> next{};
  for (const std::uint32_t count : counts) ++next[rarity(count)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
  Buffer<std::uint32_t> order(counts.size());
  for (std::uint32_t column = 0; column < counts.size(); ++column) {
    order[next[rarity(counts[column])]++] = column;
  }

  Index in_top_eighth = 0;
  for (Index position = 0; position < order.size() / 8; ++position)
    in_top_eighth += counts[order[position]];
  const bool is_skewed =
      real(in_top_eighth) >
      tuning.popular_share * real(std::accumulate(counts.begin(), counts.end(), Index{0}));
  return tuning.popular_order.value_or(is_skewed) ? order : Buffer<std::uint32_t>();
}

}  // namespace spbench::slim
