// The tuned SDDMM. In place of row offsets, each entry stores how many rows lie between it and the
// entry before, so no branch depends on a row's length and threads may cut a row. The entries are
// taken a vector at a time, and their dot products are summed across lanes together.
#pragma once

#include "kernels/formats/slim/values.kernel.hpp"
#include "kernels/primitives/sddmm/dot.kernel.hpp"
#include "kernels/shared/dense.hpp"

namespace spbench::kernel {

enum class SddmmArray { row_steps, columns, values, table };

/// How many entries ahead the kernel prefetches. The columns have as many to spare.
[[maybe_unused]] constexpr Size sddmm_lookahead = 32;

template <class P, class Step, class Column, class Values, class Settings>
class SddmmSlim {
  using T = typename P::T;
  static constexpr int width = dot_width<T, P::k>();
  using V = Vector<T, width>;

  const Step* row_steps_;
  const Column* columns_;
  const Values values_;
  const T* u_;  ///< The row of the entry that was taken last.
  const T* v_;
  T* result_;

  SddmmSlim(const Arguments& arguments, Cut start)
      : row_steps_(arguments.array<Step>(SddmmArray::row_steps)),
        columns_(arguments.array<Column>(SddmmArray::columns)),
        values_(arguments.array<void>(SddmmArray::values),
                arguments.array<void>(SddmmArray::table)),
        u_(static_cast<const T*>(arguments.stored_operands[0]) +
           (start.row - row_steps_[start.position]) * P::k),
        v_(static_cast<const T*>(arguments.operand)),
        result_(static_cast<T*>(arguments.result)) {}

  /// The dot products of the next `Count` entries, each spread over `width / Count` lanes.
  template <int Count>
  [[gnu::always_inline]] V take(Size entry) {
    if constexpr (Count == 1) {
      if constexpr (Settings::prefetches)
        prefetch_row<P::k>(v_ + columns_[entry + sddmm_lookahead] * P::k);
      u_ += row_steps_[entry] * P::k;
      return dot_by_lanes<T, P::k>(u_, v_ + columns_[entry] * P::k);
    } else {
      const V early = take<Count / 2>(entry);
      const V late = take<Count / 2>(entry + Count / 2);
      const auto every_other = [&](int first) __attribute__((always_inline)) {
        return make_vector<T, width>([&](int lane) __attribute__((always_inline)) {
          return (2 * lane < width ? early : late)[2 * lane % width + first];
        });
      };
      return every_other(0) + every_other(1);
    }
  }

  [[gnu::always_inline]] void write_one(Size entry) {
    result_[entry] = times(values_.template read<1>(entry), sum_lanes<T, width>(take<1>(entry)));
  }

  [[gnu::always_inline]] void run(Size entry, Size end) {
    for (; entry < end && entry % width != 0; ++entry) write_one(entry);
    for (; entry + width <= end; entry += width) {
      store<Settings::streams>(result_ + entry,
                               times(values_.template read<width>(entry), take<width>(entry)));
    }
    for (; entry < end; ++entry) write_one(entry);
    if constexpr (Settings::streams) finish_streaming();
  }

 public:
  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const Cut start = arguments.cuts[part];
    const Size end = arguments.cuts[part + 1].position;
    if (start.position < end) SddmmSlim(arguments, start).run(start.position, end);
  }

  static constexpr Phases phases{{multiply}};
};

}  // namespace spbench::kernel
