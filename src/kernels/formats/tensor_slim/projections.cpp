#include "kernels/formats/tensor_slim/projections.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "base/hash.hpp"
#include "base/modern_cpu.hpp"

namespace spbench::tensor_slim {
namespace {

// A tuple's quick hash is the exclusive or of one for each index. The tuples whose hash ends in
// enough zeros are the sample. Each sets a bit of a bitmap, and the bits that stay clear tell how
// many there were (linear counting).
constexpr Index fewest_samples = 1 << 14;
constexpr Index bitmap_bits = 1 << 17;
constexpr Index batch_entries = 256;

using Endings = std::array<std::uint16_t, batch_entries>;

/// A batch's indices in one mode, or their tiles.
struct IndexColumn {
  std::array<CooEntries::Id, batch_entries> indices;
  Endings endings;  ///< The bits of a quick hash that select the sample.
};

struct Counter {
  std::vector<std::size_t> columns;
  Buffer<Index> bitmap = Buffer<Index>(bitmap_bits / 64, 0);

  void add(const std::vector<IndexColumn>& batch) {
    constexpr Index lanes = 16;
    using Lanes [[gnu::vector_size(2 * lanes)]] = std::uint16_t;
    using Words [[gnu::vector_size(2 * lanes)]] = Index;
    constexpr Index vectors = 4;
    for (Index first = 0; first < batch_entries; first += vectors * lanes) {
      Lanes endings[vectors] = {};
      for (const std::size_t column : columns) {
        for (Index v = 0; v < vectors; ++v) {
          Lanes own;
          std::memcpy(&own, &batch[column].endings[first + v * lanes], sizeof own);
          endings[v] ^= own;
        }
      }
      static_assert(std::endian::native == std::endian::little);
      // A bit for each entry. Entry 16 v + 4 w + l has bit 16 l + 4 v + w.
      Words marks{};
      for (Index v = 0; v < vectors; ++v)
        marks |= reinterpret_cast<Words>(endings[v] == 0) &
                 (Words{1, 2, 4, 8} * 0x0001000100010001 << 4 * v);
      for (Index sampled = marks[0] | marks[1] | marks[2] | marks[3]; sampled != 0;
           sampled &= sampled - 1) {
        const auto bit = static_cast<Index>(std::countr_zero(sampled));
        const Index entry = first + bit % 16 * 4 + bit / 16;
        Index hash = 1;
        for (const std::size_t column : columns)
          hash = scramble(hash + batch[column].indices[entry]);
        mark_bit(bitmap.data(), hash % bitmap_bits);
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
void read_column(const CooTensor& tensor, Range entries, std::size_t mode, IndexColumn& column) {
  const CooEntries::Id* ids = tensor.ids_of(entries.begin) + mode;
  const Index order = tensor.order;
  const Index count = entries.size();
  for (Index i = 0; i < count; ++i) column.indices[i] = ids[i * order];
  std::fill(column.indices.begin() + count, column.indices.end(), column.indices[count - 1]);
}

/// It has 32 bits, so that it runs in vectors.
void hash_column(std::size_t mode, Index sampling_step, IndexColumn& column) {
  const auto salt = static_cast<std::uint32_t>(scramble(mode + 1));
  const auto mask = static_cast<std::uint16_t>(sampling_step - 1);
  for (Index i = 0; i < batch_entries; ++i) {
    const std::uint32_t mixed = (column.indices[i] ^ salt) * 0x9e3779b1U;
    column.endings[i] =
        static_cast<std::uint16_t>((mixed ^ mixed >> 15) * 0x85ebca77U >> 16) & mask;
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
    std::vector<IndexColumn> batch(2 * tensor.order);
    const auto count_batch = [&](Range entries) {
      for (std::size_t mode = 0; mode < tensor.order; ++mode) {
        read_column(tensor, entries, mode, batch[2 * mode]);
        hash_column(mode, sampling_step, batch[2 * mode]);
        if (!has_mode(tiled, mode)) continue;
        std::ranges::transform(batch[2 * mode].indices, batch[2 * mode + 1].indices.begin(),
                               [tile_bits](CooEntries::Id index) { return index >> tile_bits; });
        hash_column(mode, sampling_step, batch[2 * mode + 1]);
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

double share_in_twins(const CooTensor& tensor, ModeSet fibre_modes, Index shortest_twin) {
  constexpr Index stretches = 8;
  const Index length = std::min<Index>(tensor.nnz() / stretches, 2048);
  if (!has_mode(fibre_modes, 0) || length == 0) return 0;
  struct Fibre {
    Index hash = 0;
    Index length = 0;
  };
  std::unordered_map<Index, Fibre> fibres;
  for (Index stretch = 0; stretch < stretches; ++stretch) {
    const Index first = share_start(tensor.nnz(), stretch, stretches);
    if (tensor.id(first, 0) >= tensor.id(first + length - 1, 0)) continue;
    for (Index entry = first; entry < first + length; ++entry) {
      Index of_fibre = 0;
      auto of_entry = std::bit_cast<Index>(tensor.values[entry]);
      for (std::size_t mode = 0; mode < tensor.order; ++mode) {
        Index& hash = has_mode(fibre_modes, mode) ? of_fibre : of_entry;
        hash = scramble(hash + tensor.id(entry, mode) + 1);
      }
      fibres[of_fibre].hash += of_entry;
      ++fibres[of_fibre].length;
    }
  }
  std::set<Index> seen;
  Index repeated = 0;
  for (const auto& [indices, fibre] : fibres) {
    if (fibre.length >= shortest_twin && !seen.insert(fibre.hash).second) repeated += fibre.length;
  }
  return static_cast<double>(repeated) / static_cast<double>(stretches * length);
}

}  // namespace spbench::tensor_slim
