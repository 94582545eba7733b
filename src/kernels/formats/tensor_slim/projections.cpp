#include "kernels/formats/tensor_slim/projections.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "base/hash.hpp"
#include "base/modern_cpu.hpp"

namespace spbench::tensor_slim {
namespace {

// A tuple's hash is the exclusive or of a hash for each index. The tuples whose hash ends in enough
// zeros are the sample. Each sets a bit of a bitmap, and the bits that stay clear tell how many
// there were (linear counting).
constexpr Index fewest_samples = 1 << 14;
constexpr Index bitmap_bits = 1 << 17;
constexpr Index batch_entries = 256;
constexpr Index stretch = 32;

using Endings = std::array<std::uint16_t, batch_entries>;

/// The hashes of a batch of entries in one mode, or in its tiles.
struct HashColumn {
  std::array<Index, batch_entries> hashes;
  Endings endings;  ///< Those of their low bits that select the sample.
};

struct Counter {
  std::vector<std::size_t> columns;
  Buffer<Index> bitmap = Buffer<Index>(bitmap_bits / 64, 0);

  void add(const std::vector<HashColumn>& batch) {
    Endings endings{};
    for (const std::size_t column : columns) {
      for (Index i = 0; i < batch_entries; ++i) endings[i] ^= batch[column].endings[i];
    }
    for (Index first = 0; first < batch_entries; first += stretch) {
      std::uint16_t least = UINT16_MAX;
      for (Index i = first; i < first + stretch; ++i) least = std::min(least, endings[i]);
      for (Index i = first; least == 0 && i < first + stretch; ++i) {
        if (endings[i] != 0) continue;
        Index hash = 0;
        for (const std::size_t column : columns) hash ^= batch[column].hashes[i];
        mark_bit(bitmap.data(), scramble(hash) % bitmap_bits);
      }
    }
  }

  double samples() const {
    Index clear = 0;
    for (const Index word : bitmap) clear += static_cast<Index>(std::popcount(~word));
    return bitmap_bits * std::log(bitmap_bits / static_cast<double>(std::max<Index>(clear, 1)));
  }
};

/// A short batch is filled up with its last entry, which adds no tuple.
void hash_column(const CooTensor& tensor, Range entries, std::size_t mode, unsigned shift,
                 Index sampling_step, HashColumn& column) {
  for (Index i = 0; i < batch_entries; ++i) {
    const Index index = tensor.id(std::min(entries.begin + i, entries.end - 1), mode) >> shift;
    column.hashes[i] = scramble(index * max_order + mode + 1);
    column.endings[i] = static_cast<std::uint16_t>(column.hashes[i] & (sampling_step - 1));
  }
}

}  // namespace

std::map<Projection, double> count_distinct(const CooTensor& tensor,
                                            const std::set<Projection>& projections,
                                            unsigned tile_bits, const Team& team) {
  const Index sampling_step =
      std::clamp<Index>(std::bit_floor(tensor.nnz() / fewest_samples), 1, 1 << 16);
  std::vector<Counter> counters;
  ModeSet tiled = 0;
  for (const auto& [whole, tiles] : projections) {
    Counter& counter = counters.emplace_back();
    tiled |= tiles;
    for (const std::size_t mode : tensor.all_modes()) {
      if (has_mode(whole | tiles, mode))
        counter.columns.push_back(2 * mode + (has_mode(whole, mode) ? 0 : 1));
    }
  }
  team.run_shares(tensor.nnz(), [&](Range own) {
    std::vector<HashColumn> batch(2 * tensor.order);
    const auto count_batch = [&](Range entries) {
      for (std::size_t mode = 0; mode < tensor.order; ++mode) {
        hash_column(tensor, entries, mode, 0, sampling_step, batch[2 * mode]);
        if (has_mode(tiled, mode))
          hash_column(tensor, entries, mode, tile_bits, sampling_step, batch[2 * mode + 1]);
      }
      for (Counter& counter : counters) counter.add(batch);
    };
    at_full_speed([&] { for_each_batch(own, count_batch, batch_entries); });
  });
  std::map<Projection, double> counts;
  auto counter = counters.begin();
  for (const Projection& projection : projections) {
    counts[projection] = std::min(counter++->samples() * static_cast<double>(sampling_step),
                                  static_cast<double>(tensor.nnz()));
  }
  return counts;
}

}  // namespace spbench::tensor_slim
