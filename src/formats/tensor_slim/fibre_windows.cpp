#include "formats/tensor_slim/fibre_windows.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace spbench::tensor_slim {
namespace {

/// A longer one is cut, which also keeps the rounding error of its sum small.
constexpr Index longest_fibre = 256;
/// More would give larger groups, but would tear apart the fibres that share a row.
constexpr Index most_window_fibres = 1024;

struct Fibre {
  std::uint16_t start;
  std::uint16_t length;
};

/// For each mode, the bits of its index in which the entries of a fibre agree.
std::vector<CooEntries::Id> shared_bits(const Layout& layout, std::size_t order) {
  std::vector<CooEntries::Id> masks(order);
  for (std::size_t mode = 0; mode < order; ++mode) {
    if (has_mode(layout.tiled_modes, mode)) masks[mode] = UINT32_MAX << layout.tile_bits;
    if (has_mode(layout.fibre_modes, mode)) masks[mode] = UINT32_MAX;
  }
  return masks;
}

Index fibre_end(const CooEntries& sorted, Range range, const std::vector<CooEntries::Id>& masks) {
  const CooEntries::Id* first = sorted.ids_of(range.begin);
  for (Index entry = range.begin + 1; entry < range.end; ++entry) {
    CooEntries::Id difference = 0;
    for (std::size_t mode = 0; mode < masks.size(); ++mode)
      difference |= (first[mode] ^ sorted.ids_of(entry)[mode]) & masks[mode];
    if (difference != 0) return entry;
  }
  return range.end;
}

void append_by_length(const std::vector<Fibre>& fibres, FibreWindows& target) {
  std::array<Index, longest_fibre + 1> places{};
  for (const Fibre& fibre : fibres) ++places[fibre.length];
  Index next = target.starts.size();
  for (Index length = 1; length <= longest_fibre; ++length) {
    if (places[length] == 0) continue;
    target.groups.push_back(
        {static_cast<kernel::U16>(length), static_cast<kernel::U16>(places[length])});
    next += std::exchange(places[length], next);
  }
  target.starts.resize(next);
  for (const Fibre& fibre : fibres) target.starts[places[fibre.length]++] = fibre.start;
}

}  // namespace

FibreWindows::FibreWindows(const CooEntries& sorted, Range range, const Layout& layout, Index rows,
                           Index window_entries) {
  const std::vector<CooEntries::Id> masks = shared_bits(layout, sorted.order);
  const Index band_rows = Index{1} << layout.tile_bits;
  std::vector<Fibre> fibres;
  for (Index entry = range.begin; entry < range.end;) {
    const Index first = entry;
    const Index band_first = sorted.id(first, layout.output) / band_rows * band_rows;
    const Range band{band_first, std::min(band_first + band_rows, rows)};
    windows.push_back({groups.size(), starts.size(), first, static_cast<kernel::U32>(band.begin),
                       static_cast<kernel::U32>(band.end)});
    fibres.clear();
    while (entry < std::min(range.end, first + window_entries) &&
           fibres.size() < most_window_fibres && band.contains(sorted.id(entry, layout.output))) {
      const Index end =
          fibre_end(sorted, {entry, std::min(entry + longest_fibre, range.end)}, masks);
      fibres.push_back(
          {static_cast<std::uint16_t>(entry - first), static_cast<std::uint16_t>(end - entry)});
      entry = end;
    }
    append_by_length(fibres, *this);
  }
}

}  // namespace spbench::tensor_slim
