// MTTKRP from slim. Each output mode has its own copy of the tensor, with two levels. A fibre is a
// run of entries that agree in some of the modes, and it stores those indices once. Its entries
// store the others. If the output mode is one of the fibre's, the entries are summed in registers.
// If not, the fibre's product stays in registers, and each entry adds it to a row of the result.
//
// Fibres that have the same entries, called twins, share one walk over them.
//
// Fibres of equal length are grouped, so the processor predicts where each one ends. The result is
// written in bands that fit the cache, and each band is cleared just before its first use. Threads
// take tasks from a shared counter. The result does not depend on which thread takes which.
#pragma once

#include "kernels/formats/slim/values.kernel.hpp"
#include "kernels/formats/tensor_slim/layout.kernel.hpp"
#include "kernels/shared/mttkrp.hpp"

namespace spbench::kernel {

/// Every value is 1, so nothing is stored or multiplied.
struct UnitValues {
  UnitValues(const void* /*stored*/, const void* /*table*/) {}

  template <int Width>
  [[gnu::always_inline]] One read(Size /*entry*/) const {
    return {};
  }
};

/// A position in an array of records, each with an index for every mode in `Modes`.
template <U64 Modes, int... IndexBytes>
struct IndexRecords {
  static constexpr Size offset_of(int mode) {
    constexpr Size bytes[] = {IndexBytes...};
    Size offset = 0;
    for (int earlier = 0; earlier < mode; ++earlier)
      offset += has_mode(Modes, earlier) ? bytes[earlier] : 0;
    return offset;
  }
  static constexpr Size record_bytes = offset_of(sizeof...(IndexBytes));

  const U8* first;

  [[gnu::always_inline]] IndexRecords operator+(Size records) const {
    return {first + records * record_bytes};
  }

  template <int Mode>
  [[gnu::always_inline]] Size operator()(Constant<Mode> /*mode*/) const {
    constexpr Size offset = offset_of(Mode);
    constexpr Size bytes = offset_of(Mode + 1) - offset;
    if constexpr (bytes == 1) return first[offset];
    if constexpr (bytes == 2) return load<U16>(first + offset);
    return load<U32>(first + offset);
  }
};

/// The walk over one output mode's copy.
template <class Case, class Values, int Output, int FirstArray, U64 FibreModes, U64 PrefetchedModes,
          int... IndexBytes>
class FibreWalk {
  using T = typename Case::T;
  static constexpr int order = sizeof...(IndexBytes);
  static constexpr U64 inputs = ~(U64{1} << Output);
  using Fibres = IndexRecords<FibreModes, IndexBytes...>;
  using Entries = IndexRecords<~FibreModes, IndexBytes...>;

 public:
  static constexpr Size output = Output;

  [[gnu::noinline, gnu::flatten]] static void run(const Arguments& arguments,
                                                  const MttkrpTask& task) {
    const auto* windows = array<FibreWindow>(arguments, FibreArray::windows);
    const auto* groups = array<FibreGroup>(arguments, FibreArray::groups);
    const TaskResult<Case> result(arguments, task);
    result.clear_copy();
    Size cleared = task.own_first;
    const auto walk_windows = [&](Size begin, Size end) __attribute__((always_inline)) {
      for (const FibreWindow* window = windows + begin; window < windows + end; ++window) {
        if (window->band_end > cleared) {
          result.clear_own(cleared, window->band_end);
          cleared = window->band_end;
        }
        for_each_strip<Case>([&](auto zero, Size column) __attribute__((always_inline)) {
          FibreWalk walk(arguments, *window, result.row(window->band_first), column);
          for (Size group = window[0].first_group; group < window[1].first_group; ++group)
            walk.template add_group<decltype(zero)>(groups[group]);
        });
      }
    };
    walk_in_blocks<T>(task, Case::k, result, walk_windows);
    result.clear_own(cleared, task.own_end);
  }

 private:
  template <class Element>
  static const Element* array(const Arguments& arguments, FibreArray name) {
    return arguments.array<Element>(FirstArray + static_cast<int>(name));
  }

  FibreWalk(const Arguments& arguments, const FibreWindow& window, T* band, Size column)
      : factors_(arguments, column),
        values_(array<void>(arguments, FibreArray::values), arguments.array<void>(0)),
        band_(band + column),
        fibre_(Fibres{array<U8>(arguments, FibreArray::fibres)} + window.first_fibre),
        entry_(Entries{array<U8>(arguments, FibreArray::entries)} + window.first_entry),
        value_(window.first_entry) {}

  template <class S>
  [[gnu::always_inline]] void add_group(FibreGroup group) {
    if (group.twins > 1) {
      for (Size left = group.count; left > 0; --left) add_twins<S>(group.length, group.twins);
    } else if (group.length == 1) {
      for (Size left = group.count; left > 0; --left) add_twins<S>(1, 1);
    } else {
      for (Size left = group.count; left > 0; --left) add_twins<S>(group.length, 1);
    }
  }

  template <class S>
  [[gnu::always_inline]] void add_twins(Size length, Size twins) {
    if constexpr (has_mode(FibreModes, Output)) {
      const S sum = sum_entries<S>(length);
      for (; twins > 0; --twins) {
        T* row = result_row(fibre_);
        (next_fibre<S>() * sum).add_to(row);
      }
    } else {
      S product = next_fibre<S>();
      for (; twins > 1; --twins) product = product + next_fibre<S>();
      for (; length > 0; --length) {
        T* row = result_row(entry_);
        (product * next_term<S>()).add_to(row);
      }
    }
  }

  /// The product of the rows that the next fibre selects.
  template <class S>
  [[gnu::always_inline]] auto next_fibre() {
    prefetch<S, FibreModes>(fibre_ + mttkrp_lookahead / 2);
    const auto product = factors_.template product<S, FibreModes & inputs>(0, fibre_);
    fibre_ = fibre_ + 1;
    return product;
  }

  template <class S>
  [[gnu::always_inline]] S sum_entries(Size length) {
    S sum = next_term<S>();
    --length;
    // A narrow strip has too few sums to hide the time of an addition, so it keeps two sets.
    if (S::width <= 2 * lanes<T> && length > 0) {
      S other = next_term<S>();
      for (--length; length >= 2; length -= 2) {
        sum = sum + next_term<S>();
        other = other + next_term<S>();
      }
      sum = sum + other;
    }
    for (; length > 0; --length) sum = sum + next_term<S>();
    return sum;
  }

  /// The next entry's value, times the rows that it selects.
  template <class S>
  [[gnu::always_inline]] auto next_term() {
    prefetch<S, ~FibreModes>(entry_ + mttkrp_lookahead);
    const auto term = factors_.template product<S, ~FibreModes & inputs>(0, entry_) *
                      values_.template read<1>(value_++);
    entry_ = entry_ + 1;
    return term;
  }

  template <class Records>
  [[gnu::always_inline]] T* result_row(Records record) const {
    return band_ + record(Constant<Output>{}) * Case::k;
  }

  template <class S, U64 Modes, class Records>
  [[gnu::always_inline]] void prefetch([[maybe_unused]] Records record) const {
    for_each_constant<order>([&](auto mode) __attribute__((always_inline)) {
      constexpr int which = decltype(mode)::value;
      if constexpr (has_mode(Modes & PrefetchedModes, which))
        S::prefetch((which == Output ? band_ : factors_.row(which, 0)) + record(mode) * Case::k);
    });
  }

  Factors<Case, order> factors_;
  Values values_;
  T* band_;
  Fibres fibre_;
  Entries entry_;
  Size value_;
};

/// `Walks` has a FibreWalk for each output mode.
template <class Case, class... Walks>
struct SlimMttkrp {
  static void reset_counter(const Arguments& arguments, int part, int parts) {
    if (part == 0) *control_word(arguments, 0) = static_cast<U32>(parts);
  }

  static void run_tasks(const Arguments& arguments, int part, int /*parts*/) {
    const MttkrpPass& pass = pass_of(arguments);
    for (Size task = static_cast<Size>(part); task < pass.task_count;
         task = __atomic_fetch_add(control_word(arguments, 0), 1, __ATOMIC_RELAXED))
      ((pass.mode == Walks::output ? Walks::run(arguments, pass.tasks[task]) : void()), ...);
  }

  static constexpr Phases phases{{reset_counter, run_tasks, add_copies<Case>}};
};

}  // namespace spbench::kernel
