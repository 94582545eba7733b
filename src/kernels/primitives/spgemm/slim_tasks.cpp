#include "kernels/primitives/spgemm/slim_tasks.hpp"

#include <algorithm>
#include <functional>
#include <span>

#include "kernels/formats/problem.hpp"
#include "kernels/shared/abi.hpp"

namespace spbench::spgemm {
namespace {

constexpr Index tasks_a_thread = 24;
/// So that little of a chunk is left over when the next task might not fit.
constexpr Index most_task_entries = Index{1} << 16;
constexpr Index usual_chunk_entries = Index{1} << 19;

}  // namespace

SlimTasks::SlimTasks(const Contraction& contraction, const Needs& needs, const Team& team) {
  product_.columns = contraction.free_axis().count;
  cut(contraction, static_cast<Index>(team.size()));
  Index longest = 0;
  Index all = 0;
  for (const kernel::ProductTask& task : tasks_) {
    longest = std::max(longest, task.most_entries);
    all += task.most_entries;
  }
  allocate_workspaces(needs, longest, team);
  product_.chunk_entries =
      round_up(std::min(std::max(usual_chunk_entries - kernel::product_slack, 2 * longest), all) +
                   kernel::product_slack,
               cache_line_bytes);
  chunk_bytes_ = product_.chunk_entries * (sizeof(kernel::U32) + needs.staged_value_bytes);
  product_.chunk = [](void* self, Index number) {
    return static_cast<SlimTasks*>(self)->chunk(number);
  };
  product_.owner = this;
  product_.tasks = tasks_.data();
  product_.task_order = order_.data();
  product_.task_count = tasks_.size();
  product_.workspaces = workspaces_.data();
}

void SlimTasks::cut(const Contraction& contraction, Index parts) {
  const std::span<const double> before = contraction.products_before();
  const Index rows = before.size() - 1;
  const auto cost_of = [&](Index first, Index end) {
    constexpr double products_a_row_costs = 8;
    return before[end] - before[first] + products_a_row_costs * static_cast<double>(end - first);
  };
  const double usual_cost = cost_of(0, rows) / static_cast<double>(parts * tasks_a_thread);
  for (Index row = 0; row < rows; ++row) {
    const Index most =
        std::min(static_cast<Index>(before[row + 1] - before[row]), product_.columns);
    if (tasks_.empty() || tasks_.back().most_entries + most > most_task_entries ||
        cost_of(tasks_.back().first_row, row + 1) > usual_cost)
      tasks_.push_back({row, row, 0, 0, 0, nullptr, nullptr});
    tasks_.back().end_row = row + 1;
    tasks_.back().most_entries += most;
  }

  // Successive turns go to distant parts of the result, so that two threads seldom wait for the
  // same fresh page. Rows that are too heavy for a usual task come first, the heaviest leading.
  const Index stride = divide_up(tasks_.size(), parts);
  for (Index first = 0; first < stride; ++first) {
    for (Index task = first; task < tasks_.size(); task += stride) order_.push_back(task);
  }
  std::ranges::stable_sort(order_, std::greater(), [&](Index task) {
    return std::max(cost_of(tasks_[task].first_row, tasks_[task].end_row), usual_cost);
  });
}

void SlimTasks::allocate_workspaces(const Needs& needs, Index longest_task, const Team& team) {
  const Index columns = product_.columns;
  const Index words = kernel::words_for_all_levels(columns);
  workspaces_.resize(static_cast<Index>(team.size()));
  arrays_.resize(workspaces_.size());
  team.run([&](int thread) {
    const auto part = static_cast<Index>(thread);
    const auto zeros = [&]<class T>(T*& array, Index bytes) {
      // Whole cache lines, which no other thread shares.
      Bytes& block = arrays_[part].emplace_back(round_up(bytes, cache_line_bytes));
      std::fill_n(block.as<char>(), block.size(), 0);
      array = block.as<T>();
    };
    kernel::RowWorkspace& space = workspaces_[part];
    zeros(space.sums,
          std::max(needs.has_compact_sums ? longest_task : columns, kernel::most_compared) *
              needs.sum_bytes);
    zeros(space.seen, needs.has_compact_sums ? 0 : columns);
    zeros(space.bits, words * sizeof(kernel::U64));
    zeros(space.words, words * sizeof(kernel::U32));
    zeros(space.before, needs.has_compact_sums ? words * sizeof(kernel::U32) : 0);
  });
}

void* SlimTasks::chunk(Index number) noexcept try {
  const std::scoped_lock held(chunks_lock_);
  while (chunks_.size() <= number) chunks_.emplace_back(chunk_bytes_);
  return chunks_[number].as();
} catch (const std::exception&) {
  return nullptr;
}

}  // namespace spbench::spgemm
