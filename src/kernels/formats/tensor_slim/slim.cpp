#include "kernels/formats/tensor_slim/slim.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/formats/csf/packed_trees.hpp"
#include "kernels/formats/slim/value_coding.hpp"
#include "kernels/formats/tensor_slim/fibre_windows.hpp"
#include "kernels/formats/tensor_slim/mode_groups.hpp"
#include "kernels/formats/tensor_slim/record_form.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "kernels/primitives/poisson/poisson.hpp"

namespace spbench {
namespace tensor_slim {
namespace {

using kernel::FibreWindow;

constexpr auto arrays_a_copy = static_cast<std::size_t>(kernel::FibreArray::count);

/// The arrays of one output mode's copy, in the order of FibreArray.
struct Copy {
  FormatArray& windows;
  FormatArray& groups;
  FormatArray& fibres;
  FormatArray& entries;
  FormatArray& values;
};

FibreWindow moved_by(FibreWindow window, const FibreWindow& offsets) {
  window.first_group += offsets.first_group;
  window.first_fibre += offsets.first_fibre;
  window.first_entry += offsets.first_entry;
  return window;
}

/// A kernel that walks over the copies.
struct Walk {
  const char* header;
  const char* type;
  bool divides;  ///< By the model's value. It then takes whole rows, and twins share no work.
};

constexpr Walk mttkrp_walk{"kernels/formats/tensor_slim/slim.kernel.hpp", "FibreWalk", false};
constexpr Walk poisson_walk{"kernels/formats/tensor_slim/poisson.kernel.hpp", "PoissonFibreWalk",
                            true};

slim::Tuning tuning_for(const Walk& walk, const Problem& problem) {
  slim::Tuning tuning(problem);
  if (!walk.divides) return tuning;
  tuning.repeats = false;
  // The output mode has a row of its factor to read too, and a further multiplication.
  tuning.write_factor *= 3;
  tuning.wide_write_factor *= 3;
  return tuning;
}

class PackedSlimTensor : public PackedTensor {
 public:
  PackedSlimTensor(const Walk& walk, const SparseInput& input, const Problem& problem,
                   const Team& team)
      : PackedTensor(input, problem, team),
        walk_(walk),
        tuning_(tuning_for(walk, problem)),
        coding_(input.matrix, problem.dtype, team, tuning_.coded_values,
                slim::ValueCoding::Reading::one_at_a_time),
        plans_(plan_copies(tensor(), output_modes(), problem, tuning_, !walk.divides, team)) {}

  Index index_bits() const override {
    int widest = 1;
    for (const CopyPlan& plan : plans_)
      widest = std::max(widest, std::ranges::max(index_bytes(plan, tensor())));
    return 8 * static_cast<Index>(widest);
  }

  std::string detail() const override {
    std::string words = "values=" + (coding_.is_all_ones() ? "ones" : coding_.name());
    for (const CopyPlan& plan : plans_) {
      const bool is_tiled = (plan.tiled_modes & ~only_mode(plan.output)) != 0;
      words += fmt::format(" mode{}={}/{}{}", problem().mode_number(plan.output),
                           spell_set(plan.fibre_modes), spell_set(~plan.fibre_modes),
                           is_tiled ? "/tiled" : "");
    }
    return repeats_percent_ == 0 ? words : fmt::format("{} repeats={}%", words, repeats_percent_);
  }

  bool knows_code_from_plan() const override { return true; }

  KernelCode code() const override {
    std::vector<std::string> walks;
    for (const CopyPlan& plan : plans_) {
      walks.push_back(
          fmt::format("\n    {}<FibreCursor<Case, {}, {}, {}, {:#b}, {:#b}, {}>>", walk_.type,
                      coding_.is_all_ones() ? "UnitValues" : coding_.kernel_type(), plan.output,
                      first_array(walks.size()), plan.fibre_modes, plan.prefetched_modes,
                      fmt::join(index_bytes(plan, tensor()), ", ")));
    }
    return {{walk_.header}, fmt::format("CountedTasks<{}>", fmt::join(walks, ","))};
  }

  std::vector<const FormatArray*> arrays_read(std::size_t mode) const override {
    const auto copy = std::ranges::find(plans_, mode, &CopyPlan::output) - plans_.begin();
    return arrays_from(first_array(static_cast<std::size_t>(copy)), arrays_a_copy);
  }

 private:
  static std::size_t first_array(std::size_t copy) { return 1 + copy * arrays_a_copy; }

  std::string spell_set(ModeSet set) const {
    std::vector<std::size_t> modes = tensor().all_modes();
    std::erase_if(modes, [&](std::size_t mode) { return !has_mode(set, mode); });
    return spell_modes(modes);
  }

  void fill(const Team& team) override {
    FormatArray& table = add_array(coding_.table().size(), problem().element_bytes());
    store_elements(problem().dtype, coding_.table(), table.at(0));
    EntryWords words(tensor(), coding_, team);
    for (const CopyPlan& plan : plans_) {
      words.sort_by(key_of(plan, tensor()));
      add_copy(words, plan, team);
    }
    const Index entries = tensor().nnz() * plans_.size();
    repeats_percent_ = entries == 0 ? 0 : 100 * (entries - stored_entries_) / entries;
  }

  void add_copy(EntryWords& sorted, const CopyPlan& plan, const Team& team) {
    const Index parts = problem().parts();
    // Work is dealt in whole windows, so a small tensor needs small ones.
    Index window_entries = std::clamp<Index>(sorted.count() / parts / 16, 1, 1 << 14);
    // A block of a long slice can end only with a window, whose every entry may add to that slice.
    if (problem().dtype == Dtype::f32 && !has_mode(plan.fibre_modes, plan.output))
      window_entries = std::min<Index>(window_entries, SliceBlocks::terms_a_block);
    const Fibres fibres(sorted, plan, tensor().order, tuning_, team);
    std::vector<std::optional<FibreWindows>> pieces(parts);
    team.run([&](int thread) {
      const auto part = static_cast<Index>(thread);
      pieces[part].emplace(sorted, fibres, share(fibres.count(), part, parts), plan,
                           tensor().size(plan.output), window_entries);
    });
    std::vector<Index> first_windows{0};
    std::vector<FibreWindow> firsts{{}};
    for (const auto& piece : pieces) {
      first_windows.push_back(first_windows.back() + piece->windows.size());
      firsts.push_back(moved_by(piece->totals, firsts.back()));
    }
    const FibreWindow totals = firsts.back();
    const Copy copy{add_array(first_windows.back() + 1, sizeof(FibreWindow)),
                    add_array(totals.first_group, sizeof(kernel::FibreGroup)),
                    add_records(totals.first_fibre, plan.fibre_modes, plan),
                    add_records(totals.first_entry, ~plan.fibre_modes, plan),
                    add_array(totals.first_entry, coding_.bytes_an_entry())};
    stored_entries_ += totals.first_entry;
    *copy.windows.at<FibreWindow>(first_windows.back()) = totals;
    team.run([&](int thread) {
      const auto part = static_cast<Index>(thread);
      write_piece(sorted, fibres, plan, *pieces[part], first_windows[part], firsts[part], copy);
    });
    const std::vector<WorkShare> shares =
        split_work(plan, {copy.windows.at<FibreWindow>(0), copy.windows.count()});
    set_tasks(plan.output, shares);
    split_long_slices(plan.output, shares, team, [&](Range windows, SliceBlocks& blocks) {
      list_terms(plan, copy, windows, blocks);
    });
  }

  /// The records that have the output mode's index each add one term to the result.
  void list_terms(const CopyPlan& plan, const Copy& copy, Range windows,
                  SliceBlocks& blocks) const {
    const bool by_fibres = has_mode(plan.fibre_modes, plan.output);
    const RecordForm form(by_fibres ? plan.fibre_modes : ~plan.fibre_modes, plan, tensor());
    const auto first = by_fibres ? &FibreWindow::first_fibre : &FibreWindow::first_entry;
    const std::byte* records = (by_fibres ? copy.fibres : copy.entries).contents().data();
    for (Index i = windows.begin; i < windows.end; ++i) {
      const FibreWindow* window = copy.windows.at<FibreWindow>(i);
      form.for_each_index(plan.output, records, {window[0].*first, window[1].*first},
                          [&](Index offset) { blocks.add(window->band_first + offset, i + 1); });
    }
  }

  /// Records of zeros follow, since the kernel prefetches past the last.
  FormatArray& add_records(Index count, ModeSet modes, const CopyPlan& plan) {
    FormatArray& records =
        add_array(count + kernel::mttkrp_lookahead, RecordForm(modes, plan, tensor()).bytes());
    records.zero({count, records.count()});
    return records;
  }

  /// `first` has the positions at which the piece's groups, fibres and entries go.
  void write_piece(const EntryWords& sorted, const Fibres& fibres, const CopyPlan& plan,
                   const FibreWindows& piece, Index first_window, const FibreWindow& first,
                   const Copy& copy) const {
    const RecordForm fibre_form(plan.fibre_modes, plan, tensor());
    const RecordForm entry_form(~plan.fibre_modes, plan, tensor());
    copy.groups.copy(piece.groups.data(), piece.groups.size(), first.first_group);
    // The words of a window's fibres and entries, in the order of their records.
    const Index width = sorted.width();
    Buffer<Index> heads;
    Buffer<Index> entries;
    auto next_set = piece.firsts.begin();
    for (Index i = 0; i < piece.windows.size(); ++i) {
      const FibreWindow& next = i + 1 < piece.windows.size() ? piece.windows[i + 1] : piece.totals;
      heads.resize((next.first_fibre - piece.windows[i].first_fibre) * width);
      entries.resize((next.first_entry - piece.windows[i].first_entry) * width);
      Index* entry = entries.data();
      for (Index* head = heads.data(); head < heads.data() + heads.size();) {
        Index fibre = *next_set++;
        const Index* end = sorted.at(fibres.starts[fibre + 1]);
        for (const Index* word = sorted.at(fibres.starts[fibre]); word < end; ++word)
          *entry++ = *word;
        for (Index left = fibres.twins[fibre]; left > 0; --left) {
          for (Index word = 0; word < width; ++word)
            *head++ = sorted.at(fibres.starts[fibre])[word];
          if (left > 1) fibre = fibres.next_twin[fibre];
        }
      }
      const FibreWindow window = moved_by(piece.windows[i], first);
      *copy.windows.at<FibreWindow>(first_window + i) = window;
      fibre_form.write(sorted, heads, copy.fibres.at<std::byte>(window.first_fibre));
      entry_form.write(sorted, entries, copy.entries.at<std::byte>(window.first_entry));
      if (const Index bytes = coding_.bytes_an_entry(); bytes > 0) {
        sorted.write(sorted.value(), entries, copy.values.at<std::byte>(window.first_entry),
                     static_cast<int>(bytes), bytes);
      }
    }
  }

  /// `windows` ends with the one that holds the totals.
  std::vector<WorkShare> split_work(const CopyPlan& plan,
                                    std::span<const FibreWindow> windows) const {
    const Index count = windows.size() - 1;
    const Index rows = tensor().size(plan.output);
    const auto cost_before = [&](Index i) {
      const Index cleared = i == 0 ? 0 : windows[i - 1].band_end;
      return static_cast<Index>(static_cast<double>(windows[i].first_entry) * plan.cost_an_entry +
                                static_cast<double>(windows[i].first_fibre) * plan.cost_a_fibre +
                                static_cast<double>(cleared * problem().row_bytes()) *
                                    tuning_.clear_cycles);
    };
    // More tasks even out what the estimate misses, but each may have to copy a band.
    const auto most_tasks_a_thread =
        static_cast<Index>(std::clamp(tuning_.tasks_a_thread, 1.0, 256.0));
    const auto cycles_a_copied_byte = static_cast<Index>(std::max(tuning_.copy_cycles, 1.0));
    const Index parts = problem().parts();
    const Index band_bytes = std::min(rows, Index{1} << plan.band_bits) * problem().row_bytes();
    const Index affordable = cost_before(count) / cycles_a_copied_byte / (band_bytes + 1) / parts;
    const Index tasks =
        parts == 1 ? 1 : parts * std::clamp<Index>(affordable, 1, most_tasks_a_thread);
    const std::vector<Index> cuts = cut_by_cost(count, tasks, cost_before);
    std::vector<WorkShare> shares(tasks);
    for (Index task = 0; task < tasks; ++task) {
      const Range own{cuts[task], cuts[task + 1]};
      if (own.size() > 0)
        shares[task] = {own, {windows[own.begin].band_first, windows[own.end - 1].band_end}};
    }
    return shares;
  }

  Walk walk_;
  slim::Tuning tuning_;
  slim::ValueCoding coding_;
  std::vector<CopyPlan> plans_;
  Index stored_entries_ = 0;  ///< In all copies, with those of twins counted once.
  Index repeats_percent_ = 0;
};

Planner planner_for(const Walk& walk) {
  return [walk](const SparseInput& input, const Problem& problem, const Team& team) {
    return std::make_unique<PackedSlimTensor>(walk, input, problem, team);
  };
}

}  // namespace
}  // namespace tensor_slim

Format tensor_slim_format() {
  return {
      .name = "slim",
      .summary = "a copy for each output mode, in tiles and fibres, with narrow indices and values",
      .kind = SparseKind::tensor,
      .in_default_sweep = true,
      .parameters = {slim::tuning_parameter()},
      .variants = {{.name = "slim",
                    .summary = "fibres grouped by length, in a layout chosen by a cost model",
                    .kernels = {{&mttkrp_primitive(), planner_for(tensor_slim::mttkrp_walk)},
                                {&poisson_primitive(), planner_for(tensor_slim::poisson_walk)}},
                    .group_modes = tensor_slim::group_modes}}};
}

}  // namespace spbench
