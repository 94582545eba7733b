// MTTKRP from slim. Each output mode has its own copy of the tensor, with two levels. A fibre is a
// run of entries that agree in some of the modes, and it stores those indices once. Its entries
// store the others. If the output mode is one of the fibre's, the entries are summed in registers.
// If not, the fibre's product stays in registers, and each entry adds it to a row of the result.
//
// Fibres that have the same entries, called twins, share one walk over them.
//
// Fibres of equal length are grouped, so the processor predicts where each one ends. The result is
// written in bands that fit the cache, and each band is cleared just before its first use. At a
// high rank, a band takes one strip of columns at a time, so that a tile holds more rows. Threads
// take tasks from a shared counter. The result does not depend on which thread takes which.
#pragma once

#include "kernels/formats/slim/values.kernel.hpp"
#include "kernels/formats/tensor_slim/layout.kernel.hpp"
#include "kernels/formats/tensor_slim/terms.kernel.hpp"

namespace spbench::kernel {

/// Every value is 1, so nothing is stored, and the compiler drops the multiplication.
struct UnitValues {
  UnitValues(const void* /*stored*/, const void* /*table*/) {}
  template <int Width>
  [[gnu::always_inline]] float read(Size /*entry*/) const {
    return 1;
  }
};

/// The walk over one output mode's copy.
template <class Case, class Values, int Output, int FirstArray, U64 FibreModes, U64 PrefetchedModes,
          int... IndexBytes>
class FibreWalk {
  using T = typename Case::T;
  static constexpr int order = sizeof...(IndexBytes);
  template <U64 Modes>
  static constexpr RecordLayout<Modes, Output, IndexBytes...> layout{};
  static constexpr U64 entry_modes = ~FibreModes;

 public:
  static constexpr Size output = Output;

  static void run(const Arguments& arguments, const MttkrpTask& task) {
    constexpr Size width = strip_columns(Case::k, lanes<T>);
    constexpr Size whole = Case::k / width * width;
    const auto* windows = array<FibreWindow>(arguments, FibreArray::windows);
    const TaskResult<Case> result(arguments, task);
    result.clear_copy();
    Size cleared = task.own_first;
    walk_in_blocks<T>(task, Case::k, result, [&](Size begin, Size end) {
      for (const FibreWindow *first = windows + begin, *last = first; first < windows + end;
           first = last) {
        while (last < windows + end && last->band_first == first->band_first) ++last;
        if (first->band_end > cleared) {
          result.clear_own(cleared, first->band_end);
          cleared = first->band_end;
        }
        T* band = result.row(first->band_first);
        for (Size column = 0; column < whole; column += width)
          walk_strip<width>(arguments, *first, *last, band, column);
        if constexpr (whole < Case::k)
          walk_strip<Case::k - whole>(arguments, *first, *last, band, whole);
      }
    });
    result.clear_own(cleared, task.own_end);
  }

 private:
  template <class Element>
  static const Element* array(const Arguments& arguments, FibreArray name) {
    return arguments.array<Element>(FirstArray + static_cast<int>(name));
  }

  template <int Width>
  [[gnu::noinline]] static void walk_strip(const Arguments& arguments, const FibreWindow& first,
                                           const FibreWindow& end, T* band, Size column) {
    FibreWalk walk(arguments, first, band, column);
    const auto* groups = array<FibreGroup>(arguments, FibreArray::groups);
    for (Size i = first.first_group; i < end.first_group; ++i) {
      const FibreGroup group = groups[i];
      if (group.length == 1 && group.twins == 1) {
        for (Size left = group.count; left > 0; --left) walk.template add_twins<Width, true>(1, 1);
      } else {
        for (Size left = group.count; left > 0; --left)
          walk.template add_twins<Width, false>(group.length, group.twins);
      }
    }
  }

  [[gnu::always_inline]] FibreWalk(const Arguments& arguments, const FibreWindow& window, T* band,
                                   Size column)
      : values_(array<void>(arguments, FibreArray::values), arguments.array<void>(0)),
        band_(band + column),
        fibre_(array<U8>(arguments, FibreArray::fibres) +
               window.first_fibre * layout<FibreModes>.bytes),
        entry_(array<U8>(arguments, FibreArray::entries) +
               window.first_entry * layout<entry_modes>.bytes),
        value_(window.first_entry) {
#pragma GCC unroll 6
    for (int mode = 0; mode < order; ++mode)
      factors_[mode] = static_cast<const T*>(arguments.stored_operands[mode]) + column;
  }

  /// The side that has the output mode adds to the result, and the other side is summed first.
  template <int Width, bool IsSingle>
  [[gnu::always_inline]] void add_twins(Size length, Size twins) {
    constexpr bool sums_entries = has_mode(FibreModes, Output);
    Size terms = sums_entries ? length : twins;
    StripSum<T, Width> sum;
    sum.template add<true>(next<Width, sums_entries>());
    if constexpr (!IsSingle) {
      // A narrow strip has too few sums to hide the time of an addition, so it keeps two sets.
      if constexpr (sums_entries && Width <= 2 * lanes<T>) {
        if (terms > 1) {
          StripSum<T, Width> other;
          other.template add<true>(next<Width, true>());
          for (--terms; terms > 2; terms -= 2) {
            sum.template add<false>(next<Width, true>());
            other.template add<false>(next<Width, true>());
          }
          sum.merge(other);
        }
      }
      for (; terms > 1; --terms) sum.template add<false>(next<Width, sums_entries>());
    }
    Size rows = sums_entries ? twins : length;
    do {
      constexpr U64 modes = sums_entries ? FibreModes : entry_modes;
      T* row = result_row<modes>(sums_entries ? fibre_ : entry_);
      sum.add_product_to(row, next<Width, !sums_entries>());
    } while (!IsSingle && --rows > 0);
  }

  /// The rows that the next entry or fibre selects, and an entry's value.
  template <int Width, bool IsEntry>
  [[gnu::always_inline]] auto next() {
    constexpr U64 modes = IsEntry ? entry_modes : FibreModes;
    constexpr auto& form = layout<modes>;
    const U8*& record = IsEntry ? entry_ : fibre_;
    const U8* later = record + mttkrp_lookahead / (IsEntry ? 1 : 2) * form.bytes;
    RowProduct<T, form.input_count> term;
#pragma GCC unroll 4
    for (int i = 0; i < form.input_count; ++i) {
      const int mode = form.inputs[i];
      term.rows[i] = factors_[mode] + form.index(record, mode) * Case::k;
      if constexpr ((modes & PrefetchedModes) != 0) {
        if (has_mode(PrefetchedModes, mode))
          Strip<T, Width>::prefetch(factors_[mode] + form.index(later, mode) * Case::k);
      }
    }
    if constexpr (has_mode(modes & PrefetchedModes, Output))
      Strip<T, Width>::prefetch(result_row<modes>(later));
    term.scale = IsEntry ? values_.template read<1>(value_++) : 1;
    record += form.bytes;
    return term;
  }

  template <U64 Modes>
  [[gnu::always_inline]] T* result_row(const U8* record) const {
    return band_ + layout<Modes>.index(record, Output) * Case::k;
  }

  const T* factors_[order];
  Values values_;
  T* band_;
  const U8* fibre_;
  const U8* entry_;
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
