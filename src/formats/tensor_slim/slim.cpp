#include "formats/tensor_slim/slim.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "formats/slim/value_coding.hpp"
#include "formats/tensor_slim/fibre_windows.hpp"
#include "formats/tensor_slim/record_form.hpp"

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

class PackedSlimTensor : public PackedTensor {
 public:
  PackedSlimTensor(const Matrix& matrix, const Problem& problem, const Team& team)
      : PackedTensor(matrix, problem, team),
        coding_(matrix, problem.dtype, team, slim::ValueCoding::Reading::one_at_a_time),
        layouts_(choose_layouts(tensor(), output_modes(), problem, team)) {}

  Index index_bits() const override {
    int widest = 1;
    for (const Layout& layout : layouts_)
      widest = std::max(widest, std::ranges::max(index_bytes(layout, tensor())));
    return 8 * static_cast<Index>(widest);
  }

  std::string detail() const override {
    std::string words = "values=" + (has_unit_values() ? "ones" : coding_.name());
    for (const Layout& layout : layouts_) {
      const bool is_tiled = (layout.tiled_modes & ~only_mode(layout.output)) != 0;
      words += fmt::format(" mode{}={}/{}{}", problem().mode_number(layout.output),
                           spell_set(layout.fibre_modes), spell_set(~layout.fibre_modes),
                           is_tiled ? "/tiled" : "");
    }
    return words;
  }

  KernelCode code() const override {
    std::vector<std::string> walks;
    for (const Layout& layout : layouts_) {
      walks.push_back(fmt::format("\n    FibreWalk<Case, {}, {}, {}, {:#b}, {:#b}, {}>",
                                  has_unit_values() ? "UnitValues" : coding_.kernel_type(),
                                  layout.output, first_array(walks.size()), layout.fibre_modes,
                                  layout.prefetched_modes,
                                  fmt::join(index_bytes(layout, tensor()), ", ")));
    }
    return {{"formats/tensor_slim/slim.kernel.hpp"},
            fmt::format("SlimMttkrp<Case,{}>", fmt::join(walks, ","))};
  }

  std::vector<const FormatArray*> arrays_read(std::size_t mode) const override {
    const auto copy = std::ranges::find(layouts_, mode, &Layout::output) - layouts_.begin();
    return arrays_from(first_array(static_cast<std::size_t>(copy)), arrays_a_copy);
  }

 private:
  static std::size_t first_array(std::size_t copy) { return 1 + copy * arrays_a_copy; }

  bool has_unit_values() const {
    return coding_.bytes_an_entry() == 0 && coding_.table().values.front() == 1;
  }

  std::string spell_set(ModeSet set) const {
    std::vector<std::size_t> modes = tensor().all_modes();
    std::erase_if(modes, [&](std::size_t mode) { return !has_mode(set, mode); });
    return spell_modes(modes);
  }

  void fill(const Team& team) override {
    FormatArray& table = add_array(coding_.table().size(), problem().element_bytes());
    store_elements(problem().dtype, coding_.table(), table.at(0));
    for (const Layout& layout : layouts_) add_copy(layout, team);
  }

  void add_copy(const Layout& layout, const Team& team) {
    const CooEntries sorted = sorted_by(tensor(), key_of(layout, tensor()), team);
    const Index parts = problem().parts();
    // Work is dealt in whole windows, so a small tensor needs small ones.
    const Index window_entries =
        std::clamp<Index>(sorted.nnz() / parts / 16, 1, most_window_entries);
    std::vector<std::optional<FibreWindows>> pieces(parts);
    team.run([&](int thread) {
      const auto part = static_cast<Index>(thread);
      pieces[part].emplace(sorted, share(sorted.nnz(), part, parts), layout,
                           tensor().size(layout.output), window_entries);
    });
    std::vector<Index> first_windows{0};
    std::vector<FibreWindow> firsts{{}};
    for (const auto& piece : pieces) {
      first_windows.push_back(first_windows.back() + piece->windows.size());
      firsts.push_back({firsts.back().first_group + piece->groups.size(),
                        firsts.back().first_fibre + piece->starts.size(), sorted.nnz(), 0, 0});
    }
    const FibreWindow totals = firsts.back();
    const Copy copy{add_array(first_windows.back() + 1, sizeof(FibreWindow)),
                    add_array(totals.first_group, sizeof(kernel::FibreGroup)),
                    add_records(totals.first_fibre, layout.fibre_modes, layout),
                    add_records(sorted.nnz(), ~layout.fibre_modes, layout),
                    add_array(sorted.nnz(), coding_.bytes_an_entry())};
    *copy.windows.at<FibreWindow>(first_windows.back()) = totals;
    team.run([&](int thread) {
      const auto part = static_cast<Index>(thread);
      write_piece(sorted, layout, *pieces[part], first_windows[part], firsts[part], copy);
    });
    split_work(layout, {copy.windows.at<FibreWindow>(0), copy.windows.count()});
  }

  /// Records of zeros follow, since the kernel prefetches past the last.
  FormatArray& add_records(Index count, ModeSet modes, const Layout& layout) {
    FormatArray& records =
        add_array(count + kernel::mttkrp_lookahead, RecordForm(modes, layout, tensor()).bytes());
    records.zero({count, records.count()});
    return records;
  }

  /// `first` has the positions at which the piece's groups and fibres go.
  void write_piece(const CooEntries& sorted, const Layout& layout, const FibreWindows& piece,
                   Index first_window, const FibreWindow& first, const Copy& copy) const {
    const RecordForm fibre_form(layout.fibre_modes, layout, tensor());
    const RecordForm entry_form(~layout.fibre_modes, layout, tensor());
    copy.groups.copy(piece.groups.data(), piece.groups.size(), first.first_group);
    std::vector<Index> fibres;
    std::vector<Index> entries;
    Numbers numbers;
    for (Index i = 0; i < piece.windows.size(); ++i) {
      FibreWindow window = piece.windows[i];
      const Index groups_end =
          i + 1 < piece.windows.size() ? piece.windows[i + 1].first_group : piece.groups.size();
      fibres.clear();
      entries.clear();
      for (Index group = window.first_group; group < groups_end; ++group) {
        const auto [length, count] = piece.groups[group];
        for (Index left = count; left > 0; --left) {
          fibres.push_back(window.first_entry + piece.starts[window.first_fibre + fibres.size()]);
          for (Index j = 0; j < length; ++j) entries.push_back(fibres.back() + j);
        }
      }
      window.first_group += first.first_group;
      window.first_fibre += first.first_fibre;
      *copy.windows.at<FibreWindow>(first_window + i) = window;
      fibre_form.write(sorted, fibres, copy.fibres.at<std::byte>(window.first_fibre));
      entry_form.write(sorted, entries, copy.entries.at<std::byte>(window.first_entry));
      numbers.resize(entries.size());
      for (Index j = 0; j < entries.size(); ++j) numbers.values[j] = sorted.values[entries[j]];
      coding_.encode(numbers, copy.values.at(window.first_entry));
    }
  }

  /// `windows` ends with the one that holds the totals.
  void split_work(const Layout& layout, std::span<const FibreWindow> windows) {
    constexpr double cycles_to_clear_a_byte = 0.25;
    const Index count = windows.size() - 1;
    const Index rows = tensor().size(layout.output);
    const auto cost_before = [&](Index i) {
      const Index cleared = i == 0 ? 0 : windows[i - 1].band_end;
      return static_cast<Index>(static_cast<double>(windows[i].first_entry) * layout.cost_an_entry +
                                static_cast<double>(windows[i].first_fibre) * layout.cost_a_fibre +
                                static_cast<double>(cleared * problem().row_bytes()) *
                                    cycles_to_clear_a_byte);
    };
    // More tasks even out what the estimate misses, but each may have to copy a band.
    constexpr Index most_tasks_a_thread = 16;
    constexpr Index cycles_a_copied_byte = 16;
    const Index parts = problem().parts();
    const Index band_bytes = std::min(rows, Index{1} << layout.tile_bits) * problem().row_bytes();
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
    set_tasks(layout.output, shares);
  }

  slim::ValueCoding coding_;
  std::vector<Layout> layouts_;
};

}  // namespace
}  // namespace tensor_slim

Format tensor_slim_format() {
  return for_tensors(
      {.name = "slim",
       .summary =
           "a copy for each output mode, in tiles and fibres, with narrow indices and values",
       .in_default_sweep = true,
       .variants = {
           {.name = "slim",
            .summary = "fibres grouped by length, in the layout that a model finds cheapest",
            .plan = plan_as<tensor_slim::PackedSlimTensor>}}});
}

}  // namespace spbench
