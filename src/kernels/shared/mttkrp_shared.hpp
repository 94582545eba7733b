// The phases of a kernel whose threads all add to the same rows, as those of coo, csf, hicoo and
// alto do. Each thread has one task. Where copies of the rows would be too large, a thread takes a
// lock for each row that it adds to.
#pragma once

#include "kernels/shared/mttkrp.hpp"

namespace spbench::kernel {

template <class Case, bool Locks>
class SharedResult {
 public:
  SharedResult(const Arguments& arguments, const MttkrpTask& task)
      : arguments_(arguments), rows_(arguments, task) {}

  [[gnu::always_inline]] auto* row(Size index) const {
    return Locks ? rows_.shared_row(index) : rows_.row(index);
  }

  /// Calls `body` with a row that no other thread changes meanwhile.
  template <class Body>
  [[gnu::always_inline]] void update(Size index, Body body) const {
    if constexpr (Locks) {
      U32* lock = control_word(arguments_, index % mttkrp_control_lines);
      while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE) != 0) {
        while (__atomic_load_n(lock, __ATOMIC_RELAXED) != 0) {
        }
      }
      body(row(index));
      __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
    } else {
      body(row(index));
    }
  }

  template <class S>
  [[gnu::always_inline]] void add(Size index, Size column, const S& strip) const {
    update(
        index, [&](auto* first) __attribute__((always_inline)) { strip.add_to(first + column); });
  }

 private:
  const Arguments& arguments_;
  TaskResult<Case> rows_;
};

/// `Walk::run<mode>(arguments, task, result)` adds a task's entries to the result. The settings are
/// `order` and three sets of modes: `output_modes`, `locked_modes` and `prefetched_modes`.
template <class Case, class Walk, class Settings>
struct SharedMttkrp {
  static void clear(const Arguments& arguments, int part, int /*parts*/) {
    const MttkrpPass& pass = pass_of(arguments);
    const MttkrpTask& task = pass.tasks[part];
    const TaskResult<Case> result(arguments, task);
    result.clear_copy();
    result.clear_own(task.own_first, task.own_end);
    if (part > 0 || !has_mode(Settings::locked_modes, static_cast<int>(pass.mode))) return;
    for (Size line = 0; line < mttkrp_control_lines; ++line) *control_word(arguments, line) = 0;
  }

  template <int Mode>
  [[gnu::noinline, gnu::flatten]] static void walk_for(const Arguments& arguments,
                                                       const MttkrpTask task) {
    const SharedResult<Case, has_mode(Settings::locked_modes, Mode)> result(arguments, task);
    Walk::template run<Mode>(arguments, task, result);
  }

  template <int Mode>
  static void walk_task(const Arguments& arguments, const MttkrpTask& task) {
    const SharedResult<Case, has_mode(Settings::locked_modes, Mode)> result(arguments, task);

    walk_in_blocks<typename Case::T>(task, Case::k, result, [&](Size begin, Size end) {
      MttkrpTask block = task;
      block.begin = begin;
      block.end = end;

      walk_for<Mode>(arguments, block);
    });
  }

  static void walk(const Arguments& arguments, int part, int /*parts*/) {
    const MttkrpPass& pass = pass_of(arguments);
    if (pass.tasks[part].begin == pass.tasks[part].end) return;
    for_each_constant<Settings::order>([&](auto mode) {
      constexpr int output = decltype(mode)::value;
      if constexpr (has_mode(Settings::output_modes, output)) {
        if (pass.mode == output) walk_task<output>(arguments, pass.tasks[part]);
      }
    });
  }

  static constexpr Phases phases{{clear, walk, add_copies<Case>}};
};

/// Fetches the rows that an entry selects in the modes whose factors outgrow the cache.
template <class Case, class Settings, int Output, class Result, class IndexIn>
[[gnu::always_inline]] inline void prefetch_entry(const Factors<Case, Settings::order>& factors,
                                                  const Result& result, const IndexIn& index_in) {
  for_each_constant<Settings::order>([&](auto mode) __attribute__((always_inline)) {
    constexpr int which = decltype(mode)::value;
    if constexpr (has_mode(Settings::prefetched_modes, which)) {
      prefetch_row<Case::k>(which == Output ? result.row(index_in(mode))
                                            : factors.row(which, index_in(mode)));
    }
  });
}

/// Adds one entry's term to the result.
template <class Case, int Output, int Order, class Result, class IndexIn>
[[gnu::always_inline]] inline void add_entry(const Factors<Case, Order>& factors,
                                             const Result& result, typename Case::T value,
                                             const IndexIn& index_in) {
  for_each_strip<Case>([&](auto zero, Size column) {
    constexpr U64 others = ~(U64{1} << Output);
    result.add(index_in(Constant<Output>{}), column,
               factors.template product<decltype(zero), others>(column, index_in) * value);
  });
}

}  // namespace spbench::kernel
