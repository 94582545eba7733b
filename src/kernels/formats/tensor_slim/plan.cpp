#include "kernels/formats/tensor_slim/plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "base/unsupported.hpp"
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
  double third_level = 0;
};

MissRates miss_rates(const CooTensor& tensor, std::size_t mode, const Problem& problem) {
  const auto rows_in = [&](std::size_t level) {
    // Other cores may be using most of a large L3.
    const Index bytes = level < 3
                            ? problem.cache(level)
                            : std::clamp(problem.cache(3), problem.cache(2), 16 * problem.cache(2));
    return bytes / 2 / problem.row_bytes();
  };
  if (tensor.size(mode) <= rows_in(1) || tensor.nnz() == 0) return {};
  // A sample this large cannot make the rows that fit the cache look much more popular.
  Buffer<Index> sizes =
      tensor.slice_sizes(mode, std::max<Index>(tensor.nnz() / (16 * rows_in(3) + (1 << 16)), 1));
  std::erase(sizes, 0);
  const Index sampled = std::accumulate(sizes.begin(), sizes.end(), Index{0});
  const auto share_beyond = [&](Index held) {
    if (held >= sizes.size()) return 0.0;
    const auto border = sizes.begin() + static_cast<std::ptrdiff_t>(held);
    std::nth_element(sizes.begin(), border, sizes.end(), std::greater());
    return static_cast<double>(std::accumulate(border, sizes.end(), Index{0})) /
           static_cast<double>(sampled);
  };
  return {share_beyond(rows_in(1)), share_beyond(rows_in(2)), share_beyond(rows_in(3))};
}

/// Every way to divide up to five modes between the fibre and its entries. Of more modes, one side
/// has at most two. Of very many, those two are neighbours, since counting every pair's fibres
/// would take seconds.
std::set<ModeSet> fibre_mode_sets(std::size_t order) {
  const ModeSet all = only_mode(order) - 1;
  const std::size_t reach = order <= 8 ? order : 2;
  std::set<ModeSet> sets;
  for (std::size_t first = 0; first < order; ++first) {
    for (std::size_t second = first; second < std::min(first + reach, order); ++second) {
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

/// Every thread but the first may have to clear and add up a copy of a band. With many threads,
/// that calls for smaller bands than the cache does.
unsigned choose_tile_bits(const CooTensor& tensor, const Problem& problem,
                          const slim::Tuning& tuning) {
  constexpr Index fewest_rows = 32;
  const unsigned for_cache = tuning.tile_bits(problem);
  if (problem.threads <= 4) return for_cache;
  const double rows =
      slim::real(tensor.nnz() / problem.parts()) / std::max(tuning.entries_a_tile_row, 1.0);
  return std::min(
      for_cache,
      static_cast<unsigned>(bits_to_hold(std::max(static_cast<Index>(rows), fewest_rows)) - 1));
}

class Chooser {
 public:
  Chooser(const CooTensor& tensor, const Problem& problem, const slim::Tuning& tuning)
      : tensor_(tensor),
        problem_(problem),
        tuning_(tuning),
        tile_bits_(choose_tile_bits(tensor, problem, tuning_)),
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
    std::pair<double, CopyPlan> narrow{HUGE_VAL, {}};
    std::pair<double, CopyPlan> wide = narrow;
    for (CopyPlan plan : candidates(output)) {
      const double cycles = estimate(plan);
      auto& least = plan.band_bits == tile_bits_ ? narrow : wide;
      if (cycles < least.first) least = {cycles, plan};
    }
    // Bands would cut the fibres too short to be twins.
    if (wide.first < HUGE_VAL && wide.first >= narrow.first && tuning_.repeats != false &&
        wide.second.tiled_modes == 0 && !has_mode(wide.second.fibre_modes, output)) {
      wide.first -= slim::real(tensor_.nnz()) * wide.second.cost_an_entry *
                    share_in_twins(tensor_, wide.second.fibre_modes,
                                   static_cast<Index>(tuning_.shortest_twin));
    }
    CopyPlan best = (wide.first < narrow.first ? wide : narrow).second;
    widen_band(best);
    return best;
  }

 private:
  std::vector<CopyPlan> candidates(std::size_t output) const {
    std::vector<CopyPlan> plans;
    for (const bool is_wide : {false, true}) {
      if (is_wide != (can_be_wide(output) &&
                      tuning_.wide_tiles.value_or(is_wide && repays_wide_copies(output))))
        continue;
      const ModeSet long_ones = long_modes_ & ~(is_wide ? only_mode(output) : 0);
      const ModeSet bands_only = long_ones & only_mode(output);
      std::set<ModeSet> tilings{bands_only, long_ones};
      if (tuning_.tiles) tilings = {*tuning_.tiles ? long_ones : bands_only};
      for (const ModeSet tiled : tilings) {
        for (const ModeSet fibre_modes : tuning_.fibre.empty() ? fibre_mode_sets(tensor_.order)
                                                               : std::set{forced_fibre_modes()})
          plans.push_back(
              {output, fibre_modes, tiled, 0, tile_bits_, is_wide ? widest_band_bits : tile_bits_});
      }
    }
    return plans;
  }

  /// A wide band holds the whole result, although that outgrows the cache, and so cuts no fibre.
  bool can_be_wide(std::size_t output) const {
    return has_mode(long_modes_, output) && tensor_.bits(output) <= widest_band_bits;
  }

  /// Each thread may have to copy a band, which must stay a small part of its work.
  bool repays_wide_copies(std::size_t output) const {
    return slim::real(tensor_.nnz()) >=
           tuning_.entries_a_copied_row * slim::real(tensor_.size(output) * problem_.parts());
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

  /// Long fibres seldom touch the result, so a wide band costs them little. It pays although the
  /// estimate cannot tell, since only fibres in one band can be twins.
  void widen_band(CopyPlan& plan) const {
    if (!has_mode(plan.fibre_modes & plan.tiled_modes, plan.output) || tuning_.wide_tiles ||
        !can_be_wide(plan.output) || !repays_wide_copies(plan.output) ||
        slim::real(tensor_.nnz()) <
            tuning_.long_fibre * distinct_.at(within_tiles(plan.fibre_modes, plan)))
      return;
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
      const MissRates& rates = rates_[mode];
      const bool is_banded = mode == plan.output && plan.band_bits == tile_bits_;
      double far = is_banded ? 0 : rates.second_level;
      // These modes' rows are fetched at most once for each combination of tiles.
      if (far > 0 && (mode == leader || has_mode(plan.tiled_modes, mode))) {
        far = std::min(far, distinct_.at(within_tiles(only_mode(mode), plan)) /
                                (is_fibres ? fibres : entries));
      }
      if (!is_banded && tuning_.prefetch.value_or(far > tuning_.prefetch_misses))
        plan.prefetched_modes |= only_mode(mode);
      const double near = tuning_.l1_cycles + rates_[mode].first_level * tuning_.l2_cycles;
      const double misses =
          far * tuning_.l3_cycles + std::min(far, rates.third_level) * tuning_.memory_cycles;
      const double writing = is_banded             ? tuning_.write_factor
                             : mode == plan.output ? tuning_.wide_write_factor
                                                   : 1;
      (is_fibres ? plan.cost_a_fibre : plan.cost_an_entry) += lines * (near + misses) * writing;
    }
    return entries * plan.cost_an_entry + fibres * plan.cost_a_fibre;
  }

  const CooTensor& tensor_;
  const Problem& problem_;
  const slim::Tuning& tuning_;
  unsigned tile_bits_ = 0;
  ModeSet long_modes_ = 0;  ///< Those with more than one tile.
  std::vector<MissRates> rates_;
  std::map<Projection, double> distinct_;
};

}  // namespace

std::vector<CopyPlan> plan_copies(const CooTensor& tensor, std::span<const std::size_t> outputs,
                                  const Problem& problem, const slim::Tuning& tuning,
                                  bool takes_strips, const Team& team) {
  const Index lanes = std::max<Index>(problem.cpu.vector_bytes / problem.element_bytes(), 1);
  Problem strip = problem;
  if (takes_strips) strip.k = kernel::strip_columns(problem.k, lanes);
  const double strips = static_cast<double>(problem.k) / static_cast<double>(strip.k);
  Chooser chooser(tensor, strip, tuning);
  chooser.measure(outputs, team);
  std::vector<CopyPlan> plans;
  for (const std::size_t output : outputs) {
    CopyPlan& plan = plans.emplace_back(chooser.best(output));
    plan.cost_an_entry *= strips;
    plan.cost_a_fibre *= strips;
  }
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
