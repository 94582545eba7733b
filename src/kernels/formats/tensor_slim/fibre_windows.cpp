#include "kernels/formats/tensor_slim/fibre_windows.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace spbench::tensor_slim {
namespace {

/// More would give larger groups, but would tear apart the fibres that share a row.
constexpr Index most_window_fibres = 1024;

/// Fibres without twins come first. Those that are alike keep their order.
void append_in_groups(const std::vector<Index>& members, const Fibres& fibres,
                      FibreWindows& target) {
  const auto bucket_of = [&](Index fibre) {
    return fibres.twins[fibre] > 1 ? longest_fibre : fibres.entries_of(fibre).size() - 1;
  };
  std::array<Index, longest_fibre + 1> places{};
  for (const Index fibre : members) ++places[bucket_of(fibre)];
  const Index first = target.firsts.size();
  target.firsts.resize(first + members.size());
  Index* ordered = target.firsts.data() + first;
  for (Index bucket = 0, next = 0; bucket < places.size(); ++bucket)
    next += std::exchange(places[bucket], next);
  const Index first_with_twins = places.back();
  for (const Index fibre : members) ordered[places[bucket_of(fibre)]++] = fibre;
  std::stable_sort(ordered + first_with_twins, ordered + members.size(), [&](Index a, Index b) {
    return std::pair(fibres.entries_of(a).size(), fibres.twins[a]) <
           std::pair(fibres.entries_of(b).size(), fibres.twins[b]);
  });

  for (Index i = 0; i < members.size(); ++i) {
    const auto length = static_cast<kernel::U16>(fibres.entries_of(ordered[i]).size());
    const kernel::U16 twins = fibres.twins[ordered[i]];
    if (i == 0 || target.groups.back().length != length || target.groups.back().twins != twins)
      target.groups.push_back({length, twins, 0});
    ++target.groups.back().count;
  }
}

}  // namespace

FibreWindows::FibreWindows(const EntryWords& sorted, const Fibres& fibres, Range range,
                           const CopyPlan& plan, Index rows, Index window_entries) {
  const Index band_rows = Index{1} << plan.band_bits;
  const auto row_of = [&](Index fibre) {
    return sorted.index(plan.output).of(sorted.at(fibres.starts[fibre]));
  };
  std::vector<Index> members;
  for (Index fibre = range.begin; fibre < range.end; members.clear()) {
    const Index band_first = row_of(fibre) / band_rows * band_rows;
    const Range band{band_first, std::min(band_first + band_rows, rows)};
    kernel::FibreWindow window = totals;
    window.band_first = static_cast<kernel::U32>(band.begin);
    window.band_end = static_cast<kernel::U32>(band.end);
    for (; fibre < range.end && band.contains(row_of(fibre)) &&
           totals.first_entry - window.first_entry < window_entries &&
           totals.first_fibre - window.first_fibre < most_window_fibres;
         ++fibre) {
      if (fibres.twins[fibre] == 0) continue;
      members.push_back(fibre);
      totals.first_fibre += fibres.twins[fibre];
      totals.first_entry += fibres.entries_of(fibre).size();
    }
    windows.push_back(window);
    append_in_groups(members, fibres, *this);
    totals.first_group = groups.size();
  }
}

}  // namespace spbench::tensor_slim
