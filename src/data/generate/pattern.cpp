#include "data/generate/pattern.hpp"

#include <array>
#include <cmath>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "spbench/error.hpp"

namespace spbench::generate {
namespace {

constexpr Index countless = Index{1} << 63;

Index count_or_refuse(const std::vector<Index>& factors, const std::vector<Index>& sizes) {
  const Index count = saturating_product(factors);
  if (count < countless) return count;
  throw InputError("that fill of " + shape_text(sizes) + " would have 2^63 entries or more");
}

class Bands {
 public:
  Bands(Index size, Index side) : size_(size), side_(side), blocks_(divide_up(size, side)) {}

  Index entries_before(Index row) const {
    Index count = 0;
    for (const std::int64_t offset : offsets) {
      const auto reach = static_cast<Index>(std::abs(offset));
      if (reach >= blocks_) continue;
      const auto rows_before_block = [&](Index block) { return std::min(row, block * side_); };
      const Index first = offset < 0 ? reach : 0;
      const Index end = offset < 0 ? blocks_ : blocks_ - reach;
      count += (rows_before_block(end) - rows_before_block(first)) * side_;
      // The last block of a diagonal on or above the main one may be cut off on the right.
      if (offset < 0) continue;
      count -= (rows_before_block(end) - rows_before_block(end - 1)) * (blocks_ * side_ - size_);
    }
    return count;
  }

  void read(Range range, Entries& batch, Index first) const {
    Index row =
        first_where({0, size_}, [&](Index i) { return entries_before(i + 1) > range.begin; });
    for (Index entry = entries_before(row); entry < range.end; ++row) {
      for (const std::int64_t offset : offsets) {
        const Index block = row / side_ + static_cast<Index>(offset);
        if (block >= blocks_) continue;
        const Index end = std::min((block + 1) * side_, size_);
        for (Index column = block * side_; column < end; ++column, ++entry) {
          if (entry < range.begin || entry >= range.end) continue;
          batch.coordinates[0][first + entry - range.begin] = row;
          batch.coordinates[1][first + entry - range.begin] = column;
        }
      }
    }
  }

  static constexpr std::array<std::int64_t, 5> offsets{-3, -1, 0, 1, 3};

 private:
  Index size_;
  Index side_;
  Index blocks_;
};

/// A Feistel network permutes a power of four. Applying it until the result is below `count`
/// permutes those.
Index permute(Index position, Index count, Index seed) {
  const Index half_bits = (bits_to_hold(count) + 1) / 2;
  const Index mask = (Index{1} << half_bits) - 1;
  do {
    for (Index round = 0; round < 4; ++round) {
      const Index low = position & mask;
      const Index noise = scramble(scramble(seed + round) ^ low) & mask;
      position = low << half_bits | ((position >> half_bits) ^ noise);
    }
  } while (position >= count);
  return position;
}

}  // namespace

Index saturating_product(std::span<const Index> factors) {
  Index product = 1;
  for (const Index factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product) || product > countless) return countless;
  }
  return product;
}

Pattern full_pattern(const std::vector<Index>& sizes) {
  return {sizes, count_or_refuse(sizes, sizes), [sizes](Range range, Entries& batch, Index first) {
            for (Index i = 0; i < range.size(); ++i) {
              Index rest = range.begin + i;
              for (std::size_t mode = sizes.size(); mode-- > 0; rest /= sizes[mode]) {
                batch.coordinates[mode][first + i] = rest % sizes[mode];
              }
            }
          }};
}

Pattern banded_pattern(Index size, Index block_side) {
  count_or_refuse({size, block_side, Bands::offsets.size()}, {size, size});
  const Bands bands(size, block_side);
  return {{size, size},
          bands.entries_before(size),
          [bands](Range range, Entries& batch, Index first) { bands.read(range, batch, first); }};
}

Pattern matmul_pattern(Index m, Index k, Index n) {
  return {{m * k, k * n, m * n}, m * k * n, [=](Range range, Entries& batch, Index first) {
            for (Index entry = range.begin; entry < range.end; ++entry, ++first) {
              batch.coordinates[0][first] = entry / n;
              batch.coordinates[1][first] = entry % (k * n);
              batch.coordinates[2][first] = entry % n * m + entry / (k * n);
            }
          }};
}

Pattern shuffled(Pattern pattern, Index seed) {
  pattern.read = [read = std::move(pattern.read), count = pattern.count, seed = scramble(seed)](
                     Range range, Entries& batch, Index first) {
    for (Index i = 0; i < range.size(); ++i) {
      const Index source = permute(range.begin + i, count, seed);
      read({source, source + 1}, batch, first + i);
    }
  };
  return pattern;
}

}  // namespace spbench::generate
