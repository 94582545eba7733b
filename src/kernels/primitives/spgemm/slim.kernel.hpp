// slim's product of two sparse matrices. The threads take tasks of a few rows, find their columns,
// and stage them. Once the result is allocated, they copy those in and compute the values. A small
// result's values are staged too, so the matrices are read only once.
#pragma once

#include "kernels/primitives/spgemm/slim_rows.kernel.hpp"

namespace spbench::kernel {

template <class Rows, class Settings>
class SlimSpgemm {
  using T = typename Rows::T;

  static SlimProduct& product_of(const Arguments& arguments) {
    return *static_cast<SlimProduct*>(const_cast<void*>(arguments.facts));
  }

  static ProductTask* take_task(SlimProduct& product) {
    const Size turn = __atomic_fetch_add(&product.tasks_taken, 1, __ATOMIC_RELAXED);
    return turn < product.task_count ? product.tasks + product.task_order[turn] : nullptr;
  }

  static void begin(const Arguments& arguments, int part, int /*parts*/) {
    if (part > 0) return;
    SlimProduct& product = product_of(arguments);
    product.tasks_taken = product.chunks_taken = 0;
    SparseResult& result = SparseResult::of(arguments);
    if (result.needs_structure()) result.allocate_offsets(result);
  }

  /// It leaves each row's end counted from the start of its task.
  static void find(const Arguments& arguments, int part, int /*parts*/) {
    if (!SparseResult::of(arguments).needs_structure()) return;
    Size* offsets = SparseResult::of(arguments).own_offsets();
    SlimProduct& product = product_of(arguments);
    const Rows rows(arguments, product, part);
    U32* columns = nullptr;
    T* values = nullptr;
    Size room = 0;
    while (ProductTask* task = take_task(product)) {
      if (room < task->most_entries + product_slack) {
        columns = static_cast<U32*>(product.chunk(
            product.owner, __atomic_fetch_add(&product.chunks_taken, 1, __ATOMIC_RELAXED)));
        if (columns == nullptr)
          return __atomic_store_n(&product.lacks_chunk, true, __ATOMIC_RELAXED);
        room = product.chunk_entries;
        values = reinterpret_cast<T*>(columns + room);
      }
      Size count = 0;
      for (Size row = task->first_row, end = task->end_row; row < end; ++row) {
        count +=
            rows.find(row, columns + count, Settings::stages_values ? values + count : nullptr);
        offsets[row + 1] = count;
      }
      task->entries = count;
      task->staged_columns = columns;
      task->staged_values = values;
      columns += count;
      if constexpr (Settings::stages_values) values += count;
      room -= count;
    }
  }

  static void place(const Arguments& arguments, int part, int /*parts*/) {
    SparseResult& result = SparseResult::of(arguments);
    if (part > 0 || !result.needs_structure()) return;
    SlimProduct& product = product_of(arguments);
    product.tasks_taken = 0;
    Size count = 0;
    for (Size i = 0; i < product.task_count; ++i) {
      product.tasks[i].first_entry = count;
      count += product.tasks[i].entries;
    }
    result.lacks_memory = product.lacks_chunk;
    if (!result.lacks_memory) result.allocate_entries(result, count);
  }

  static void fill(const Arguments& arguments, int part, int /*parts*/) {
    const SparseResult& result = SparseResult::of(arguments);
    if (result.lacks_memory) return;
    SlimProduct& product = product_of(arguments);
    const Rows rows(arguments, product, part);
    Size* offsets = result.own_offsets();
    U32* columns = result.own_columns();
    T* values = static_cast<T*>(result.values);
    while (const ProductTask* task = take_task(product)) {
      Size first = task->first_entry;
      if (!result.keeps_structure) {
        for (Size row = task->first_row, end = task->end_row; row < end; ++row)
          offsets[row + 1] += first;
        __builtin_memcpy(columns + first, task->staged_columns, task->entries * sizeof(U32));
        if constexpr (Settings::stages_values) {
          __builtin_memcpy(values + first, task->staged_values, task->entries * sizeof(T));
          continue;
        }
      }
      for (Size row = task->first_row; row < task->end_row; first = offsets[++row])
        rows.sum(row, columns + first, offsets[row + 1] - first, values + first);
    }
  }

 public:
  static constexpr Phases phases{{begin, find, place, fill}};
};

}  // namespace spbench::kernel
