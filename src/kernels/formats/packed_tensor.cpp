#include "kernels/formats/packed_tensor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "kernels/formats/csf/packed_trees.hpp"
#include "kernels/formats/packing.hpp"

namespace spbench {
namespace {

ModeSet set_of(const std::vector<std::size_t>& modes) {
  ModeSet set = 0;
  for (const std::size_t mode : modes) set |= only_mode(mode);
  return set;
}

std::vector<kernel::MttkrpTask> tasks_for(std::span<const WorkShare> shares, Index rows) {
  std::vector<kernel::MttkrpTask> tasks;
  Index written = 0;
  Index copied = 0;
  for (const auto& [positions, own_rows] : shares) {
    const Range copy{std::min(own_rows.begin, written), std::min(own_rows.end, written)};
    const Index own_end = std::max(written, own_rows.end);
    tasks.push_back(
        {positions.begin, positions.end, written, own_end, copy.begin, copy.end, copied, {}});
    written = own_end;
    copied += copy.size();
  }
  tasks.back().own_end = rows;
  return tasks;
}

Index copied_rows(const std::vector<kernel::MttkrpTask>& tasks) {
  return tasks.back().copy_place + tasks.back().copy_end - tasks.back().copy_first;
}

}  // namespace

PackedTensor::PackedTensor(const SparseInput& input, const Problem& problem, const Team& /*team*/)
    : Packed(problem),
      tensor_(input.tensor),
      output_modes_(problem.output_modes(tensor().order)),
      tasks_(tensor().order),
      passes_(tensor().order) {
  for (const std::size_t mode : tensor().all_modes()) ranks_.push_back(problem.factor_width(mode));
  for (const std::size_t mode : output_modes_) {
    passes_[mode] = {tensor().order,
                     problem.product_width(mode),
                     ranks_.data(),
                     mode,
                     tensor().size(mode),
                     nullptr,
                     0};
  }
}

ModeSet PackedTensor::output_set() const { return set_of(output_modes_); }

std::vector<const FormatArray*> PackedTensor::arrays_from(std::size_t first,
                                                          std::size_t count) const {
  std::vector<const FormatArray*> some;
  for (std::size_t i = first; i < first + count; ++i) some.push_back(&arrays()[i]);
  return some;
}

Workspace PackedTensor::workspace() const {
  return {.operand_rows = static_cast<double>(tensor().modes.back().count),
          .scratch_bytes =
              static_cast<double>(kernel::mttkrp_control_lines * cache_line_bytes + copied_bytes_)};
}

double PackedTensor::result_bytes(std::size_t mode) const {
  return static_cast<double>(tensor().size(mode)) *
         static_cast<double>(problem().product_row_bytes(mode));
}

DenseForm PackedTensor::result_form(std::size_t mode) const {
  return {tensor().size(mode), problem().product_width(mode)};
}

FormatArray& PackedTensor::add_array(Index count, Index width) {
  FormatArray& array = declare(count, width);
  memory::require(array.bytes(), "the format");
  array.allocate();
  return array;
}

FormatArray& PackedTensor::add_values(const CooEntries& entries, const Team& team) {
  FormatArray& values = add_array(entries.nnz(), problem().element_bytes());
  team.run_shares(entries.nnz(), [&](Range own) {
    Numbers batch;
    for_each_batch(own, [&](Range range) {
      batch.values.assign(entries.values.data() + range.begin, entries.values.data() + range.end);
      store_elements(problem().dtype, batch, values.at(range.begin));
    });
  });
  return values;
}

FormatArray& PackedTensor::add_indices(const CooEntries& entries, std::size_t mode, Index width,
                                       const Team& team) {
  const Index count = entries.nnz();
  FormatArray& indices = add_array(count, width);
  team.run_shares(count, [&](Range own) {
    for (Index i = own.begin; i < own.end; ++i) indices.set_index(i, entries.id(i, mode));
  });
  return indices;
}

Index PackedTensor::standard_width() const {
  const Index longest = tensor().size(tensor().modes_shortest_first().back());
  return index_bytes_for(std::max(longest, tensor().nnz()), problem().index_width);
}

void PackedTensor::set_tasks(std::size_t mode, std::span<const WorkShare> shares) {
  tasks_[mode] = tasks_for(shares, tensor().size(mode));
  passes_[mode].tasks = tasks_[mode].data();
  passes_[mode].task_count = tasks_[mode].size();
  copied_bytes_ =
      std::max(copied_bytes_, copied_rows(tasks_[mode]) * problem().product_row_bytes(mode));
}

void PackedTensor::split_long_slices(std::size_t mode, std::span<const WorkShare> shares,
                                     const Team& team, const ListTerms& list_terms) {
  if (problem().dtype != Dtype::f32) return;
  const Index first = blocks_.size();
  blocks_.resize(first + shares.size());
  team.run_shares(shares.size(), [&](Range tasks) {
    for (Index task = tasks.begin; task < tasks.end; ++task) {
      SliceBlocks& blocks = blocks_[first + task].emplace(shares[task].rows);
      list_terms(shares[task].positions, blocks);
      tasks_[mode][task].long_slices = blocks.finish(problem().product_width(mode));
    }
  });
}

void PackedTensor::share_entries(std::size_t mode, const CooEntries& sorted, Index updates,
                                 const Team& team, const ListTerms& list_terms) {
  const Index parts = problem().parts();
  std::vector<WorkShare> shares(parts);
  team.run([&](int part) {
    const Range own = share(sorted.nnz(), static_cast<Index>(part), parts);
    Range rows{own.size() > 0 ? nowhere : 0, 0};
    for (Index i = own.begin; i < own.end; ++i)
      rows = {std::min(rows.begin, sorted.id(i, mode)), std::max(rows.end, sorted.id(i, mode) + 1)};
    shares[static_cast<Index>(part)] = {own, rows};
  });
  // Clearing a copied row and adding it up costs about as much as taking this many locks.
  constexpr Index locks_a_copied_row = 2;
  const Index copied = copied_rows(tasks_for(shares, tensor().size(mode)));
  std::vector<WorkShare> written = shares;
  if (copied > parts && copied * locks_a_copied_row > updates) {
    locked_modes_.push_back(mode);
    for (Index part = 0; part < parts; ++part)
      written[part].rows = share(tensor().size(mode), part, parts);
  }
  set_tasks(mode, written);
  if (list_terms) return split_long_slices(mode, shares, team, list_terms);
  split_long_slices(mode, shares, team, [&](Range entries, SliceBlocks& blocks) {
    for (Index i = entries.begin; i < entries.end; ++i) blocks.add(sorted.id(i, mode), i + 1);
  });
}

KernelCode PackedTensor::shared_code(const std::string& header, const std::string& walk,
                                     ModeSet scattered) const {
  ModeSet prefetched = 0;
  for (const std::size_t mode : tensor().all_modes()) {
    if (tensor().size(mode) * problem().row_bytes() > problem().cache(2))
      prefetched |= only_mode(mode) & scattered;
  }
  return {{header},
          fmt::format("SharedMttkrp<Case, {}, Settings>", walk),
          {{"order", std::to_string(tensor().order)},
           mode_set_setting("output_modes", output_set()),
           mode_set_setting("locked_modes", set_of(locked_modes_)),
           mode_set_setting("prefetched_modes", prefetched)}};
}

std::string PackedTensor::locks_detail() const {
  return locked_modes_.empty() ? "" : "locks=" + spell_modes(locked_modes_);
}

std::string PackedTensor::spell_modes(std::span<const std::size_t> modes) const {
  std::vector<int> numbers;
  for (const std::size_t mode : modes) numbers.push_back(problem().mode_number(mode));
  return fmt::format("{}", fmt::join(numbers, ","));
}

KernelSetting mode_set_setting(std::string name, ModeSet modes) {
  return {std::move(name), fmt::format("U64{{{:#b}}}", modes)};
}

}  // namespace spbench
