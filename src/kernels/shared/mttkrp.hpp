// What all kernels that take a tensor share: the factors, the result, and the phases around the
// walk over the entries.
#pragma once

#include "kernels/shared/long_slices.hpp"
#include "kernels/shared/strip.hpp"

namespace spbench::kernel {

template <int Value>
struct Constant {
  static constexpr int value = Value;
};

/// Sets of modes have a bit for each.
constexpr bool has_mode(U64 modes, int mode) { return (modes >> mode & 1) != 0; }

/// Calls `body(Constant<i>)` for each i below `Count`.
template <int Count, class Body>
[[gnu::always_inline]] inline void for_each_constant(Body body) {
  if constexpr (Count > 0) {
    for_each_constant<Count - 1>(body);
    body(Constant<Count - 1>{});
  }
}

inline const MttkrpPass& pass_of(const Arguments& arguments) {
  return *static_cast<const MttkrpPass*>(arguments.facts);
}

/// The first word of one of the scratch space's leading cache lines.
inline U32* control_word(const Arguments& arguments, Size line) {
  return static_cast<U32*>(arguments.scratch) + line * (64 / sizeof(U32));
}

template <class Case, int Order>
class Factors {
 public:
  using T = typename Case::T;

  /// Rows start at `column`.
  explicit Factors(const Arguments& arguments, Size column = 0) {
    for_each_constant<Order>([&](auto mode) {
      first_[mode.value] = static_cast<const T*>(arguments.stored_operands[mode.value]) + column;
    });
  }

  [[gnu::always_inline]] const T* row(int mode, Size index) const {
    return first_[mode] + index * Case::k;
  }

  /// The product over `Modes` of the rows that `index_in(Constant<mode>)` selects.
  template <class S, U64 Modes, int Mode = 0, class IndexIn>
  [[gnu::always_inline]] auto product(Size column, const IndexIn& index_in) const {
    if constexpr (Mode == Order) {
      return One{};
    } else if constexpr (has_mode(Modes, Mode)) {
      return S::read(row(Mode, index_in(Constant<Mode>{})) + column) *
             product<S, Modes, Mode + 1>(column, index_in);
    } else {
      return product<S, Modes, Mode + 1>(column, index_in);
    }
  }

 private:
  const T* first_[Order];
};

/// The rows of the result, as one task sees them.
template <class Case>
class TaskResult {
 public:
  using T = typename Case::T;

  TaskResult(const Arguments& arguments, const MttkrpTask& task)
      : task_(task),
        result_(static_cast<T*>(arguments.result)),
        copy_(reinterpret_cast<T*>(control_word(arguments, mttkrp_control_lines)) +
              task.copy_place * Case::k) {}

  [[gnu::always_inline]] T* shared_row(Size index) const { return result_ + index * Case::k; }
  [[gnu::always_inline]] T* row(Size index) const {
    const bool is_copied = index < task_.own_first;
    return (is_copied ? copy_ : result_) + (index - (is_copied ? task_.copy_first : 0)) * Case::k;
  }

  template <class Body>
  void update(Size index, Body body) const {
    body(row(index));
  }

  void clear_copy() const { clear(copy_, task_.copy_end - task_.copy_first); }
  void clear_own(Size first, Size end) const { clear(shared_row(first), end - first); }

  /// Adds this thread's share of the copy to the result. Threads take turns by an element's place
  /// in the result, so the same one gets it from every copy, and even a few rows are dealt to many.
  void add_copy(Size part, Size parts, Size turn_size) const {
    const Size first = task_.copy_first * Case::k;
    const Size end = task_.copy_end * Case::k;
    const Size round = turn_size * parts;
    for (Size turn = first / round * round + part * turn_size; turn < end; turn += round) {
      for (Size i = larger(turn, first); i < smaller(turn + turn_size, end); ++i)
        result_[i] += copy_[i - first];
    }
  }

 private:
  static void clear(T* first, Size rows) { __builtin_memset(first, 0, rows * Case::k * sizeof(T)); }

  MttkrpTask task_;
  T* result_;
  T* copy_;
};

/// Of `count` nodes whose children begin at `starts`, the one that has `child`.
template <class Index>
Size parent_of(const Index* starts, Size count, Size child) {
  Size first = 0;
  while (count > 1) {
    const Size half = count / 2;
    if (starts[first + half] <= child) first += half;
    count -= half;
  }
  return first;
}

inline Size copied_rows(const MttkrpPass& pass) {
  const MttkrpTask& last = pass.tasks[pass.task_count - 1];
  return last.copy_place + last.copy_end - last.copy_first;
}

template <class Case>
void add_copies(const Arguments& arguments, int part, int parts) {
  const MttkrpPass& pass = pass_of(arguments);
  constexpr Size line = 64 / sizeof(typename Case::T);
  // Long turns stream better, but a copy should have one for each thread.
  const Size copied = copied_rows(pass) * Case::k;
  if (copied == 0) return;
  const Size lines = copied / pass.task_count / static_cast<Size>(parts) / line;
  for (Size i = 0; i < pass.task_count; ++i) {
    TaskResult<Case>(arguments, pass.tasks[i])
        .add_copy(static_cast<Size>(part), static_cast<Size>(parts), line * smaller(lines + 1, 64));
  }
}

/// The phases of a kernel whose threads take tasks from a shared counter. The result does not
/// depend on which thread takes which. `Walks` has one for each output mode, with the Product of
/// its result as `Rows`.
template <class... Walks>
struct CountedTasks {
  static void reset_counter(const Arguments& arguments, int part, int parts) {
    if (part == 0) *control_word(arguments, 0) = static_cast<U32>(parts);
  }

  static void run_tasks(const Arguments& arguments, int part, int /*parts*/) {
    const MttkrpPass& pass = pass_of(arguments);
    for (Size task = static_cast<Size>(part); task < pass.task_count;
         task = __atomic_fetch_add(control_word(arguments, 0), 1, __ATOMIC_RELAXED))
      ((pass.mode == Walks::output ? Walks::run(arguments, pass.tasks[task], part) : void()), ...);
  }

  static void add_up(const Arguments& arguments, int part, int parts) {
    const Size mode = pass_of(arguments).mode;
    ((mode == Walks::output ? add_copies<typename Walks::Rows>(arguments, part, parts) : void()),
     ...);
  }

  static constexpr Phases phases{{reset_counter, run_tasks, add_up}};
};

}  // namespace spbench::kernel
