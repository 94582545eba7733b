#include "data/tensor/coo_tensor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

#include "base/hash.hpp"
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

Index count_marks(const Buffer<Index>& marks) {
  Index count = 0;
  for (const Index word : marks) count += static_cast<Index>(std::popcount(word));
  return count;
}

/// Renumbers a mode whose ids are still its coordinates, and returns those that occur.
Buffer<Index> renumber_by_table(CooEntries& entries, std::size_t mode, Index size,
                                const Buffer<Index>& marks, const Team& team) {
  Buffer<CooEntries::Id> table(size);
  Buffer<Index> used;
  for (Index coordinate = 0; coordinate < size; ++coordinate) {
    table[coordinate] = static_cast<CooEntries::Id>(used.size());
    if ((marks[coordinate / 64] >> coordinate % 64 & 1) != 0) used.push_back(coordinate);
  }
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

/// A mode with `long_coordinates` also gets its whole coordinates there. Each other mode gets a bit
/// in `marks` for every index that occurs.
void copy_entries(const Matrix& matrix, Range own, CooEntries& entries,
                  std::span<Buffer<Index>> long_coordinates, std::span<Buffer<Index>> marks) {
  const Index order = entries.order;
  Entries batch;
  for_each_batch(own, [&](Range range) {
    matrix.read_entries(range, batch);
    std::copy_n(batch.values.data(), range.size(), &entries.values[range.begin]);
    for (std::size_t mode = 0; mode < order; ++mode) {
      const Index* coordinates = batch.coordinates[mode].data();
      CooEntries::Id* target = &entries.ids[range.begin * order + mode];
      for (Index i = 0; i < range.size(); ++i)
        target[i * order] = static_cast<CooEntries::Id>(coordinates[i]);
      if (!long_coordinates[mode].empty()) {
        std::copy_n(coordinates, range.size(), &long_coordinates[mode][range.begin]);
      } else {
        for (const Index index : batch.coordinates[mode]) mark_bit(marks[mode].data(), index);
      }
    }
  });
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
  std::vector<Buffer<Index>> marks(order);
  for (std::size_t mode = 0; mode < order; ++mode) {
    const Axis& axis = modes.emplace_back(Axis::plain(mode, matrix.sizes[mode]));
    if (!is_compacted(axis, count, compaction)) {
      require_id_to_fit(axis.count, mode);
    } else if (axis.count > largest_table) {
      long_coordinates[mode].resize(count);
      continue;
    }
    marks[mode].assign(divide_up(axis.count, 64), 0);
  }
  team.run_shares(count,
                  [&](Range own) { copy_entries(matrix, own, *this, long_coordinates, marks); });
  for (std::size_t mode = 0; mode < order; ++mode) {
    Axis& axis = modes[mode];
    Index& used_count = used_slices.emplace_back(count_marks(marks[mode]));
    if (!is_compacted(axis, count, compaction) || used_count == axis.count) continue;
    const Buffer<Index> used = axis.count > largest_table
                                   ? renumber_by_sorting(*this, mode, long_coordinates[mode], team)
                                   : renumber_by_table(*this, mode, axis.count, marks[mode], team);
    used_count = used.size();
    if (used_count < axis.count) axis = axis.select(used);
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

Buffer<Index> CooTensor::slice_sizes(std::size_t mode, Index step) const {
  Buffer<Index> sizes(size(mode), 0);
  // A fixed step could keep time with the tensor's own pattern.
  const Index mask = std::bit_floor(step) - 1;
  for (Index i = 0, count = nnz(); i + mask < count; i += mask + 1)
    ++sizes[id(mask == 0 ? i : i + (scramble(i) & mask), mode)];
  return sizes;
}

}  // namespace spbench
