#include "kernels/formats/tensor_slim/plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/unsupported.hpp"
#include "kernels/formats/slim/tuning.hpp"
#include "kernels/formats/tensor_slim/projections.hpp"

namespace spbench::tensor_slim {
namespace {

/// An offset within a band must fit two bytes.
constexpr unsigned widest_band_bits = 16;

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
std::size_t leading_mode(const CopyPlan& plan, const CooTensor& tensor) {
  std::vector<std::size_t> modes = tensor.modes_shortest_first();
  while (!has_mode(plan.fibre_modes, modes.back())) modes.pop_back();
  return modes.back();
}

class Chooser {
 public:
  Chooser(const CooTensor& tensor, const Problem& problem)
      : tensor_(tensor),
        problem_(problem),
        tuning_(problem),
        tile_bits_(tuning_.tile_bits(problem)),
        rates_(tensor.order) {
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
      for (const CopyPlan& plan : candidates(output)) {
        wanted.insert(within_tiles(plan.fibre_modes, plan));
        for (const std::size_t mode : tensor_.all_modes()) {
          if (has_mode(long_modes_, mode)) wanted.insert(within_tiles(only_mode(mode), plan));
        }
      }
    }
    distinct_ = count_distinct(tensor_, wanted, tile_bits_, team);
  }

  CopyPlan best(std::size_t output) const {
    CopyPlan best;
    double least = HUGE_VAL;
    for (CopyPlan plan : candidates(output)) {
      const double cycles = estimate(plan);
      if (cycles >= least) continue;
      least = cycles;
      best = plan;
    }
    widen_band(best);
    return best;
  }

 private:
  std::vector<CopyPlan> candidates(std::size_t output) const {
    std::vector<CopyPlan> plans;
    const ModeSet bands_only = long_modes_ & only_mode(output);
    std::set<ModeSet> tilings{bands_only, long_modes_};
    if (tuning_.tiles) tilings = {*tuning_.tiles ? long_modes_ : bands_only};
    for (const ModeSet tiled : tilings) {
      for (const ModeSet fibre_modes :
           tuning_.fibre.empty() ? fibre_mode_sets(tensor_.order) : std::set{forced_fibre_modes()})
        plans.push_back({output, fibre_modes, tiled, 0, tile_bits_, tile_bits_});
    }
    return plans;
  }

  ModeSet forced_fibre_modes() const {
    ModeSet modes = 0;
    for (const std::size_t mode : tensor_.all_modes()) {
      if (tuning_.fibre.contains(problem_.mode_number(mode))) modes |= only_mode(mode);
    }
    if (static_cast<std::size_t>(std::popcount(modes)) == tuning_.fibre.size() &&
        tuning_.fibre.size() < tensor_.order)
      return modes;
    throw Unsupported("a fibre must have some of the tensor's modes, but not all");
  }

  /// Long fibres seldom touch the result, so their band need not fit the cache. Only fibres in one
  /// band can be twins. But each thread may have to copy a band, which must stay a small part of
  /// its work.
  void widen_band(CopyPlan& plan) const {
    const Index rows = tensor_.size(plan.output);
    if (!has_mode(plan.fibre_modes & long_modes_, plan.output) || rows > Index{1}
                                                                             << widest_band_bits)
      return;
    const auto entries = static_cast<double>(tensor_.nnz());
    const bool pays =
        entries >= tuning_.long_fibre * distinct_.at(within_tiles(plan.fibre_modes, plan)) &&
        entries >= tuning_.entries_a_copied_row * static_cast<double>(rows * problem_.parts());
    if (!tuning_.wide_tiles.value_or(pays)) return;
    plan.band_bits = widest_band_bits;
    plan.tiled_modes &= ~only_mode(plan.output);
    if (tuning_.prefetch.value_or(true)) plan.prefetched_modes |= only_mode(plan.output);
  }

  static Projection within_tiles(ModeSet modes, const CopyPlan& plan) {
    return {modes, plan.tiled_modes & ~modes};
  }

  /// Returns the cycles of a call, and fills in the layout's costs and what it prefetches.
  double estimate(CopyPlan& plan) const {
    const double entries = std::max(static_cast<double>(tensor_.nnz()), 1.0);
    const double fibres = std::max(distinct_.at(within_tiles(plan.fibre_modes, plan)), 1.0);
    const auto lines = static_cast<double>(divide_up(problem_.row_bytes(), cache_line_bytes));
    const std::size_t leader = leading_mode(plan, tensor_);
    plan.cost_an_entry = tuning_.entry_cycles;
    plan.cost_a_fibre = tuning_.fibre_cycles;
    for (const std::size_t mode : tensor_.all_modes()) {
      const bool is_fibres = has_mode(plan.fibre_modes, mode);
      double far = mode == plan.output ? 0 : rates_[mode].second_level;
      // These modes' rows are fetched at most once for each combination of tiles.
      if (far > 0 && (mode == leader || has_mode(plan.tiled_modes, mode))) {
        far = std::min(far, distinct_.at(within_tiles(only_mode(mode), plan)) /
                                (is_fibres ? fibres : entries));
      }
      if (mode != plan.output && tuning_.prefetch.value_or(far > tuning_.prefetch_misses))
        plan.prefetched_modes |= only_mode(mode);
      const double near = tuning_.l1_cycles + rates_[mode].first_level * tuning_.l2_cycles;
      (is_fibres ? plan.cost_a_fibre : plan.cost_an_entry) +=
          lines *
          (near * (mode == plan.output ? tuning_.write_factor : 1) + far * tuning_.memory_cycles);
    }
    return entries * plan.cost_an_entry + fibres * plan.cost_a_fibre;
  }

  const CooTensor& tensor_;
  const Problem& problem_;
  const slim::Tuning tuning_;
  unsigned tile_bits_ = 0;
  ModeSet long_modes_ = 0;  ///< Those with more than one tile.
  std::vector<MissRates> rates_;
  std::map<Projection, double> distinct_;
};

}  // namespace

std::vector<CopyPlan> plan_copies(const CooTensor& tensor, std::span<const std::size_t> outputs,
                                  const Problem& problem, const Team& team) {
  Chooser chooser(tensor, problem);
  chooser.measure(outputs, team);
  std::vector<CopyPlan> plans;
  for (const std::size_t output : outputs) plans.push_back(chooser.best(output));
  return plans;
}

EntryKey key_of(const CopyPlan& plan, const CooTensor& tensor) {
  std::vector<std::size_t> modes = tensor.modes_shortest_first();
  std::ranges::reverse(modes);
  EntryKey key;
  for (const std::size_t mode : modes) {
    if (!has_mode(plan.tiled_modes, mode)) continue;
    key.insert(mode == plan.output ? key.begin() : key.end(),
               {mode, plan.tile_bits, tensor.bits(mode) - plan.tile_bits});
  }
  for (const std::size_t mode : modes) {
    if (has_mode(plan.fibre_modes, mode))
      key.push_back(
          {mode, 0, has_mode(plan.tiled_modes, mode) ? plan.tile_bits : tensor.bits(mode)});
  }
  return key;
}

}  // namespace spbench::tensor_slim
