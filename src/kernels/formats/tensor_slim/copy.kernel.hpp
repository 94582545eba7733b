// Reads slim's copy of a tensor for one output mode, which has two levels. A fibre is a run of
// entries that agree in some of the modes, and it stores those indices once. Its entries store the
// others. Fibres of equal length are grouped, so the processor predicts where each one ends.
//
// The result is written in bands that fit the cache, and each is cleared just before its first use.
#pragma once

#include "kernels/formats/slim/values.kernel.hpp"
#include "kernels/formats/tensor_slim/layout.kernel.hpp"
#include "kernels/shared/terms.hpp"

namespace spbench::kernel {

/// Where a record has the indices of the modes in `Modes`, and which of them select a factor's row.
template <U64 Modes, int Output, int... IndexBytes>
struct RecordLayout {
  static constexpr int order = sizeof...(IndexBytes);

  int bytes = 0;
  int widths[order] = {IndexBytes...};
  int offsets[order] = {};
  int input_count = 0;
  int inputs[order] = {};

  constexpr RecordLayout() {
    for (int mode = 0; mode < order; ++mode) {
      if (!has_mode(Modes, mode)) continue;
      offsets[mode] = bytes;
      bytes += widths[mode];
      if (mode != Output) inputs[input_count++] = mode;
    }
  }

  [[gnu::always_inline]] Size index(const U8* record, int mode) const {
    const U8* place = record + offsets[mode];
    return widths[mode] == 1 ? *place : widths[mode] == 2 ? load<U16>(place) : load<U32>(place);
  }
};

/// A position among the fibres and the entries of one band.
template <class Case, class Values, int Output, int FirstArray, U64 FibreModes, U64 PrefetchedModes,
          int... IndexBytes>
class FibreCursor {
  using T = typename Case::T;
  static constexpr int order = sizeof...(IndexBytes);
  template <bool IsEntry>
  static constexpr U64 modes_of = IsEntry ? ~FibreModes : FibreModes;
  template <bool IsEntry>
  static constexpr RecordLayout<modes_of<IsEntry>, Output, IndexBytes...> layout{};

 public:
  using Rows = Case;
  static constexpr Size output = Output;
  /// If so, a fibre's entries all add to one row of the result.
  static constexpr bool sums_entries = has_mode(FibreModes, Output);

  /// Calls `body(first, end, band)` with each run of the task's windows that add to one band.
  template <class Body>
  [[gnu::always_inline]] static void for_each_band(const Arguments& arguments,
                                                   const MttkrpTask& task, Body body) {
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
        body(*first, *last, result.row(first->band_first));
      }
    });
    result.clear_own(cleared, task.own_end);
  }

  static const FibreGroup* groups(const Arguments& arguments) {
    return array<FibreGroup>(arguments, FibreArray::groups);
  }

  /// Its rows start at `column`.
  [[gnu::always_inline]] FibreCursor(const Arguments& arguments, const FibreWindow& window, T* band,
                                     Size column)
      : values_(array<void>(arguments, FibreArray::values), arguments.array<void>(0)),
        band_(band + column),
        fibre_(array<U8>(arguments, FibreArray::fibres) + window.first_fibre * layout<false>.bytes),
        entry_(array<U8>(arguments, FibreArray::entries) + window.first_entry * layout<true>.bytes),
        value_(window.first_entry) {
#pragma GCC unroll 6
    for (int mode = 0; mode < order; ++mode)
      factors_[mode] = static_cast<const T*>(arguments.stored_operands[mode]) + column;
    factors_[Output] += window.band_first * Case::k;
  }

  // What the next record that has the output mode selects.
  [[gnu::always_inline]] T* result_row() const { return band_ + output_place(output_record()); }
  [[gnu::always_inline]] const T* own_factor_row() const {
    return factors_[Output] + output_place(output_record());
  }

  /// The other modes' rows that the next entry or fibre selects, and an entry's value.
  template <int Width, bool IsEntry, bool Prefetches = true>
  [[gnu::always_inline]] auto next() {
    constexpr U64 prefetched = Prefetches ? modes_of<IsEntry> & PrefetchedModes : 0;
    constexpr auto& form = layout<IsEntry>;
    const U8*& record = IsEntry ? entry_ : fibre_;
    const U8* later = record + mttkrp_lookahead / (IsEntry ? 1 : 2) * form.bytes;
    RowProduct<T, form.input_count> term;
#pragma GCC unroll 4
    for (int i = 0; i < form.input_count; ++i) {
      const int mode = form.inputs[i];
      term.rows[i] = factors_[mode] + form.index(record, mode) * Case::k;
      if constexpr (prefetched != 0) {
        if (has_mode(PrefetchedModes, mode))
          Strip<T, Width>::prefetch(factors_[mode] + form.index(later, mode) * Case::k);
      }
    }
    if constexpr (has_mode(prefetched, Output))
      Strip<T, Width>::prefetch(band_ + output_place(later));
    term.scale = IsEntry ? values_.template read<1>(value_++) : 1;
    record += form.bytes;
    return term;
  }

 private:
  template <class Element>
  static const Element* array(const Arguments& arguments, FibreArray name) {
    return arguments.array<Element>(FirstArray + static_cast<int>(name));
  }

  [[gnu::always_inline]] const U8* output_record() const { return sums_entries ? fibre_ : entry_; }
  [[gnu::always_inline]] static Size output_place(const U8* record) {
    return layout<!sums_entries>.index(record, Output) * Case::k;
  }

  const T* factors_[order];
  Values values_;
  T* band_;
  const U8* fibre_;
  const U8* entry_;
  Size value_;
};

}  // namespace spbench::kernel
