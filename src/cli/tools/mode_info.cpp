#include "cli/tools/mode_info.hpp"

#include <algorithm>

#include "base/system/parallel.hpp"
#include "base/unsupported.hpp"
#include "data/tensor/coo_sort.hpp"
#include "data/tensor/flatten.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "kernels/registry.hpp"

namespace spbench {
namespace {

void count_fibres(const CooTensor& tensor, std::size_t mode, EntrySorter& sorter,
                  ModeStatistics& statistics) {
  std::vector<std::size_t> others = tensor.all_modes();
  std::erase(others, mode);
  const CooEntries& sorted = sorter.sorted_by(lexicographic_key(tensor, others));
  for (Index entry = 0, length = 0; entry < sorted.nnz(); ++entry) {
    const auto agrees = [&](std::size_t other) {
      return sorted.id(entry, other) == sorted.id(entry - 1, other);
    };
    length = entry > 0 && std::ranges::all_of(others, agrees) ? length + 1 : 1;
    statistics.fibres += length == 1 ? 1 : 0;
    statistics.longest_fibre = std::max(statistics.longest_fibre, length);
  }
}

std::vector<ModeStatistics> measure_modes(const Matrix& matrix, const FlattenOptions& flattening,
                                          const Team& team) {
  const std::vector<std::size_t> in_file = kept_modes(flattening, max_order);
  const CooTensor tensor(matrix, Compaction::always, team);
  EntrySorter sorter(tensor, team);
  std::vector<ModeStatistics> all;
  for (const std::size_t mode : tensor.all_modes()) {
    all.push_back({static_cast<int>(in_file[mode]) + 1, tensor.size(mode),
                   std::ranges::max(tensor.slice_sizes(mode))});
    count_fibres(tensor, mode, sorter, all.back());
  }
  return all;
}

/// An empty result if it runs out of memory, or a mode is too long for a factor.
template <class Measure>
auto if_it_fits(Measure measure) -> decltype(measure()) {
  try {
    return measure();
  } catch (const OutOfMemory&) {
    return {};
  } catch (const Unsupported&) {
    return {};
  }
}

}  // namespace

ModeInfo gather_mode_info(const Matrix& matrix, const FlattenOptions& flattening, Dtype dtype,
                          Index rank) {
  const Problem problem{.dtype = dtype,
                        .k = rank,
                        .threads = worker_count(),
                        .mode_compaction = flattening.compaction};
  const Team team(problem.threads, Binding::none);
  ModeInfo info{if_it_fits([&] { return measure_modes(matrix, flattening, team); }), {}};
  for (const Format& format : all_formats()) {
    for (const Variant& variant : format.variants) {
      if (format.kind != SparseKind::tensor || variant.is_prebuilt) continue;
      const auto pack = [&]() -> std::optional<Index> {
        const auto packed = variant.kernels.front().plan(
            mttkrp_primitive().input_from(matrix, problem, team), problem, team);
        packed->pack(team);
        return static_cast<Index>(packed->bytes());
      };
      info.variant_sizes.push_back({variant.name, if_it_fits(pack)});
    }
  }
  return info;
}

}  // namespace spbench
