#include "data/tensor/coo_tensor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/unsupported.hpp"
#include "base/wording.hpp"
#include "data/tensor/axes.hpp"

namespace spbench {
namespace {

void require_id_to_fit(Index count, std::size_t mode) {
  if (count <= UINT32_MAX) return;
  throw Unsupported(
      fmt::format("mode {} would keep {} indices, and a factor can have fewer than 2^32 rows",
                  mode_label(mode), count));
}

/// Renumbers a mode whose ids are still its coordinates, and returns those that occur.
Buffer<Index> renumber_by_table(CooEntries& entries, std::size_t mode, Index size,
                                const Team& team) {
  Buffer<CooEntries::Id> table(size, 0);
  team.run_shares(entries.nnz(), [&](Range own) {
    for (Index i = own.begin; i < own.end; ++i) {
      const std::atomic_ref mark(table[entries.id(i, mode)]);
      if (mark.load(std::memory_order_relaxed) == 0) mark.store(1, std::memory_order_relaxed);
    }
  });
  Buffer<Index> used;
  for (Index coordinate = 0; coordinate < size; ++coordinate) {
    if (table[coordinate] == 0) continue;
    table[coordinate] = static_cast<CooEntries::Id>(used.size());
    used.push_back(coordinate);
  }
  if (used.size() == size) return used;
  team.run_shares(entries.nnz(), [&](Range own) {
    for (Index i = own.begin; i < own.end; ++i)
      entries.ids[i * entries.order + mode] = table[entries.id(i, mode)];
  });
  return used;
}

/// The same for a mode that is too long for a table.
Buffer<Index> renumber_by_sorting(CooEntries& entries, std::size_t mode,
                                  const Buffer<Index>& coordinates, const Team& team) {
  Buffer<Index> used = coordinates;
  std::sort(used.begin(), used.end());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  require_id_to_fit(used.size(), mode);
  team.run_shares(entries.nnz(), [&](Range own) {
    for (Index i = own.begin; i < own.end; ++i) {
      entries.ids[i * entries.order + mode] = static_cast<CooEntries::Id>(
          std::lower_bound(used.begin(), used.end(), coordinates[i]) - used.begin());
    }
  });
  return used;
}

}  // namespace

CooTensor::CooTensor(const Matrix& matrix, Compaction compaction, const Team& team)
    : CooEntries{matrix.order()} {
  const Index count = matrix.nnz();
  memory::require(static_cast<double>(count * (order * sizeof(Id) + sizeof(double))), "the case");
  ids.resize(count * order);
  values.resize(count);
  const Index largest_table = std::min<Index>(16 * count, UINT32_MAX);
  std::vector<Buffer<Index>> long_coordinates(order);
  for (std::size_t mode = 0; mode < order; ++mode) {
    const Axis& axis = modes.emplace_back(Axis::plain(mode, matrix.sizes[mode]));
    if (!is_compacted(axis, count, compaction)) {
      require_id_to_fit(axis.count, mode);
    } else if (axis.count > largest_table) {
      long_coordinates[mode].resize(count);
    }
  }
  team.run_shares(count, [&](Range own) {
    Entries batch;
    for_each_batch(own, [&](Range range) {
      matrix.read_entries(range, batch);
      std::copy_n(batch.values.data(), range.size(), &values[range.begin]);
      for (std::size_t mode = 0; mode < order; ++mode) {
        const Index* coordinates = batch.coordinates[mode].data();
        Id* target = &ids[range.begin * order + mode];
        for (Index i = 0; i < range.size(); ++i)
          target[i * order] = static_cast<Id>(coordinates[i]);
        if (!long_coordinates[mode].empty())
          std::copy_n(coordinates, range.size(), &long_coordinates[mode][range.begin]);
      }
    });
  });
  for (std::size_t mode = 0; mode < order; ++mode) {
    Axis& axis = modes[mode];
    if (!is_compacted(axis, count, compaction)) continue;
    const Buffer<Index> used = axis.count > largest_table
                                   ? renumber_by_sorting(*this, mode, long_coordinates[mode], team)
                                   : renumber_by_table(*this, mode, axis.count, team);
    if (used.size() < axis.count) axis = axis.select(used);
  }
}

std::vector<std::size_t> CooTensor::all_modes() const {
  std::vector<std::size_t> all(order);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<std::size_t> CooTensor::modes_shortest_first() const {
  std::vector<std::size_t> all = all_modes();
  std::ranges::sort(all, {}, [&](std::size_t mode) { return size(mode) * max_order + mode; });
  return all;
}

Buffer<Index> CooTensor::slice_sizes(std::size_t mode) const {
  Buffer<Index> sizes(size(mode), 0);
  for (Index i = 0; i < nnz(); ++i) ++sizes[id(i, mode)];
  return sizes;
}

}  // namespace spbench
