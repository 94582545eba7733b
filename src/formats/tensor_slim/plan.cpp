#include "formats/tensor_slim/plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "formats/tensor_slim/projections.hpp"

namespace spbench::tensor_slim {
namespace {

// Rough cycles, fitted on a Skylake server. Only their ratios matter.
constexpr double entry_cycles = 3;
constexpr double fibre_cycles = 10;
// For each cache line of a row: reading it, and what each level that misses it adds.
constexpr double first_level_cycles = 2.25;
constexpr double second_level_cycles = 3.5;
constexpr double beyond_cycles = 20;
constexpr double write_factor = 1.2;  ///< Adding to a row, against reading it.

/// An offset within a band must fit two bytes.
constexpr unsigned widest_band_bits = 16;

constexpr double misses_that_repay_prefetching = 0.05;

/// The share of a mode's entries that select a row which a cache does not hold, if the cache holds
/// the most popular rows.
struct MissRates {
  double first_level = 0;
  double second_level = 0;
};

MissRates miss_rates(const CooTensor& tensor, std::size_t mode, const Problem& problem) {
  const auto rows_in = [&](std::size_t level) {
    return problem.cache(level) / 2 / problem.row_bytes();
  };
  if (tensor.size(mode) <= rows_in(1) || tensor.nnz() == 0) return {};
  Buffer<Index> sizes = tensor.slice_sizes(mode);
  std::erase(sizes, 0);
  const auto share_beyond = [&](Index held) {
    if (held >= sizes.size()) return 0.0;
    const auto border = sizes.begin() + static_cast<std::ptrdiff_t>(held);
    std::nth_element(sizes.begin(), border, sizes.end(), std::greater());
    return static_cast<double>(std::accumulate(border, sizes.end(), Index{0})) /
           static_cast<double>(tensor.nnz());
  };
  return {share_beyond(rows_in(1)), share_beyond(rows_in(2))};
}

/// Every way to divide up to five modes between the fibre and its entries. Of more modes, one side
/// has at most two.
std::set<ModeSet> fibre_mode_sets(std::size_t order) {
  const ModeSet all = only_mode(order) - 1;
  std::set<ModeSet> sets;
  for (std::size_t first = 0; first < order; ++first) {
    for (std::size_t second = first; second < order; ++second) {
      const ModeSet few = only_mode(first) | only_mode(second);
      if (few != all) sets.insert({few, all & ~few});
    }
  }
  return sets;
}

/// The longest of the fibre's modes. The entries are sorted by it within a tile.
std::size_t leading_mode(const Layout& layout, const CooTensor& tensor) {
  std::vector<std::size_t> modes = tensor.modes_shortest_first();
  while (!has_mode(layout.fibre_modes, modes.back())) modes.pop_back();
  return modes.back();
}

class Chooser {
 public:
  Chooser(const CooTensor& tensor, const Problem& problem)
      : tensor_(tensor), problem_(problem), rates_(tensor.order) {
    const Index tile_rows =
        std::clamp<Index>(problem.cache(2) / 2 / problem.row_bytes(), 1, 1 << widest_band_bits);
    tile_bits_ = static_cast<unsigned>(bits_to_hold(tile_rows) - 1);
    for (const std::size_t mode : tensor.all_modes()) {
      if (tensor.bits(mode) > tile_bits_) long_modes_ |= only_mode(mode);
    }
  }

  void measure(std::span<const std::size_t> outputs, const Team& team) {
    team.run_shares(tensor_.order, [&](Range modes) {
      for (Index mode = modes.begin; mode < modes.end; ++mode)
        rates_[mode] = miss_rates(tensor_, mode, problem_);
    });
    std::set<Projection> wanted;
    for (const std::size_t output : outputs) {
      for (const Layout& layout : candidates(output)) {
        wanted.insert(within_tiles(layout.fibre_modes, layout));
        for (const std::size_t mode : tensor_.all_modes()) {
          if (has_mode(long_modes_, mode)) wanted.insert(within_tiles(only_mode(mode), layout));
        }
      }
    }
    distinct_ = count_distinct(tensor_, wanted, tile_bits_, team);
  }

  Layout best(std::size_t output) const {
    Layout best;
    double least = HUGE_VAL;
    for (Layout layout : candidates(output)) {
      const double cycles = estimate(layout);
      if (cycles >= least) continue;
      least = cycles;
      best = layout;
    }
    widen_band(best);
    return best;
  }

 private:
  std::vector<Layout> candidates(std::size_t output) const {
    std::vector<Layout> layouts;
    for (const ModeSet tiled : std::set{long_modes_ & only_mode(output), long_modes_}) {
      for (const ModeSet fibre_modes : fibre_mode_sets(tensor_.order))
        layouts.push_back({output, fibre_modes, tiled, 0, tile_bits_, tile_bits_});
    }
    return layouts;
  }

  /// Long fibres seldom touch the result, so their band need not fit the cache. Only fibres in one
  /// band can be twins. But each thread may have to copy a band, which must stay a small part of
  /// its work.
  void widen_band(Layout& layout) const {
    constexpr double long_fibre = 16;
    constexpr Index entries_a_copied_row = 32;
    const double fibres = distinct_.at(within_tiles(layout.fibre_modes, layout));
    if (!has_mode(layout.fibre_modes, layout.output) ||
        static_cast<double>(tensor_.nnz()) < long_fibre * fibres)
      return;
    const Index affordable = tensor_.nnz() / problem_.parts() / entries_a_copied_row;
    if (!has_mode(long_modes_, layout.output) ||
        tensor_.size(layout.output) > std::min(affordable, Index{1} << widest_band_bits))
      return;
    layout.band_bits = widest_band_bits;
    layout.tiled_modes &= ~only_mode(layout.output);
    layout.prefetched_modes |= only_mode(layout.output);
  }

  static Projection within_tiles(ModeSet modes, const Layout& layout) {
    return {modes, layout.tiled_modes & ~modes};
  }

  /// Returns the cycles of a call, and fills in the layout's costs and what it prefetches.
  double estimate(Layout& layout) const {
    const double entries = std::max(static_cast<double>(tensor_.nnz()), 1.0);
    const double fibres = std::max(distinct_.at(within_tiles(layout.fibre_modes, layout)), 1.0);
    const auto lines = static_cast<double>(divide_up(problem_.row_bytes(), cache_line_bytes));
    const std::size_t leader = leading_mode(layout, tensor_);
    layout.cost_an_entry = entry_cycles;
    layout.cost_a_fibre = fibre_cycles;
    for (const std::size_t mode : tensor_.all_modes()) {
      const bool is_fibres = has_mode(layout.fibre_modes, mode);
      double far = mode == layout.output ? 0 : rates_[mode].second_level;
      // These modes' rows are fetched at most once for each combination of tiles.
      if (far > 0 && (mode == leader || has_mode(layout.tiled_modes, mode))) {
        far = std::min(far, distinct_.at(within_tiles(only_mode(mode), layout)) /
                                (is_fibres ? fibres : entries));
      }
      if (far > misses_that_repay_prefetching) layout.prefetched_modes |= only_mode(mode);
      const double near = first_level_cycles + rates_[mode].first_level * second_level_cycles;
      (is_fibres ? layout.cost_a_fibre : layout.cost_an_entry) +=
          lines * (near * (mode == layout.output ? write_factor : 1) + far * beyond_cycles);
    }
    return entries * layout.cost_an_entry + fibres * layout.cost_a_fibre;
  }

  const CooTensor& tensor_;
  const Problem& problem_;
  unsigned tile_bits_ = 0;
  ModeSet long_modes_ = 0;  ///< Those with more than one tile.
  std::vector<MissRates> rates_;
  std::map<Projection, double> distinct_;
};

}  // namespace

std::vector<Layout> choose_layouts(const CooTensor& tensor, std::span<const std::size_t> outputs,
                                   const Problem& problem, const Team& team) {
  Chooser chooser(tensor, problem);
  chooser.measure(outputs, team);
  std::vector<Layout> layouts;
  for (const std::size_t output : outputs) layouts.push_back(chooser.best(output));
  return layouts;
}

EntryKey key_of(const Layout& layout, const CooTensor& tensor) {
  std::vector<std::size_t> modes = tensor.modes_shortest_first();
  std::ranges::reverse(modes);
  EntryKey key;
  for (const std::size_t mode : modes) {
    if (!has_mode(layout.tiled_modes, mode)) continue;
    key.insert(mode == layout.output ? key.begin() : key.end(),
               {mode, layout.tile_bits, tensor.bits(mode) - layout.tile_bits});
  }
  for (const std::size_t mode : modes) {
    if (has_mode(layout.fibre_modes, mode))
      key.push_back(
          {mode, 0, has_mode(layout.tiled_modes, mode) ? layout.tile_bits : tensor.bits(mode)});
  }
  return key;
}

}  // namespace spbench::tensor_slim
