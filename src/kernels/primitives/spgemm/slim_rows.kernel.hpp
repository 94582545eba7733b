// The ways in which slim computes one row of a product of two sparse matrices.
#pragma once

#include "kernels/primitives/spgemm/marks.kernel.hpp"
#include "kernels/shared/sparse_result.hpp"

namespace spbench::kernel {

/// Sums are in `Sum`, and the values are kept as `Stored`, which may be narrower than T.
template <class Element, class Sum, class Position, class Column, class Stored, class Settings>
class ProductRows {
 public:
  using T = Element;

  ProductRows(const Arguments& arguments, const SlimProduct& product, int part)
      : offsets_(arguments.array<Position>(ProductArray::offsets)),
        entries_(arguments.array<Entry<Position>>(ProductArray::entries)),
        other_offsets_(arguments.array<Position>(ProductArray::other_offsets)),
        other_entries_(arguments.array<Entry<Column>>(ProductArray::other_entries)),
        methods_(arguments.array<RowMethod>(ProductArray::methods)),
        arguments_(arguments),
        space_(product.workspaces[part]),
        columns_(product.columns) {}

  /// Lists the row's columns in order, and returns how many there are. It also gives their values
  /// if the settings stage those.
  [[gnu::always_inline]] Size find(Size row, U32* columns, T* values) const {
    const RowMethod method = methods_[row];
    if (method == RowMethod::copy) return copy(row, columns, values);
    if (method == RowMethod::compare) return compare(row, columns, values);
    if constexpr (Settings::marks_as_it_sums) {
      return method == RowMethod::scan_bytes ? mark_and_sum<true>(row, columns, values)
                                             : mark_and_sum<false>(row, columns, values);
    } else {
      const Size count = method == RowMethod::scan_bytes  ? mark_bytes(row, columns)
                         : method == RowMethod::scan_bits ? mark_bits<true>(row, columns)
                                                          : mark_bits<false>(row, columns);
      if constexpr (Settings::stages_values) sum(row, columns, count, values);
      return count;
    }
  }

  /// The values of a row whose columns are known.
  [[gnu::always_inline]] void sum(Size row, const U32* columns, Size count, T* values) const {
    if (methods_[row] == RowMethod::copy) {
      for_each_product(row, [&](U32 /*column*/, Sum term) { *values++ = static_cast<T>(term); });
    } else if constexpr (Settings::has_compact_sums) {
      sum_compactly(row, columns, count, values);
    } else {
      sum_densely(row, columns, count, values);
    }
  }

 private:
  template <class Id>
  struct [[gnu::packed]] Entry {
    Id column;
    Stored value;
  };

  [[gnu::always_inline]] static Sum term_of(Sum scale, const Entry<Column>& entry) {
    return wrapping_product(scale, static_cast<Sum>(entry.value));
  }

  /// Calls `body(scale, first, end)` for each row of the second matrix that the row selects.
  template <class Body>
  [[gnu::always_inline]] void for_each_selected(Size row, Body body) const {
    constexpr Size lookahead = product_slack / 4;
    const Position* offsets = other_offsets_;
    const Entry<Column>* others = other_entries_;
    const Entry<Position>* end = entries_ + offsets_[row + 1];
    for (const Entry<Position>* entry = entries_ + offsets_[row]; entry < end; ++entry) {
      if constexpr (Settings::prefetches) {
        __builtin_prefetch(offsets + entry[2 * lookahead].column);
        const auto* later =
            reinterpret_cast<const char*>(others + offsets[entry[lookahead].column]);
#pragma GCC unroll 8
        for (Size line = 0; line < (Settings::marks_as_it_sums ? 2U : 6U); ++line)
          __builtin_prefetch(later + 63 * line);
      }
      body(static_cast<Sum>(entry->value), others + offsets[entry->column],
           others + offsets[entry->column + 1]);
    }
  }

  template <class Body>
  [[gnu::always_inline]] void for_each_product(Size row, Body body) const {
    for_each_selected(row, [&](Sum scale, const Entry<Column>* other, const Entry<Column>* end) {
      for (; other < end; ++other) body(other->column, term_of(scale, *other));
    });
  }

  [[gnu::always_inline]] Size copy(Size row, U32* columns, T* values) const {
    Size count = 0;
    for_each_product(row, [&](U32 column, Sum term) {
      if constexpr (Settings::stages_values) values[count] = static_cast<T>(term);
      columns[count++] = column;
    });
    return count;
  }

  /// Products of one column get the same rank, and the ranks that occur give the order.
  [[gnu::always_inline]] Size compare(Size row, U32* columns, T* values) const {
    U32* listed = space_.words;
    Sum* sums = static_cast<Sum*>(space_.sums);
    Sum terms[most_compared];
    Size count = 0;
    for_each_product(row, [&](U32 column, Sum term) {
      listed[count] = column;
      terms[count++] = term;
    });
    U32 ranks[most_compared];
    U32 by_rank[most_compared];
    rank(listed, count, ranks);
    U32 occurring = 0;
    for (Size i = 0; i < count; ++i) {
      occurring |= 1U << ranks[i];
      by_rank[ranks[i]] = listed[i];
      if constexpr (Settings::stages_values) sums[ranks[i]] += terms[i];
    }
    for (count = 0; occurring != 0; occurring &= occurring - 1, ++count) {
      const int place = __builtin_ctz(occurring);
      columns[count] = by_rank[place];
      if constexpr (Settings::stages_values) {
        values[count] = static_cast<T>(sums[place]);
        sums[place] = 0;
      }
    }
    return count;
  }

  /// Reaching a short row of the second matrix costs more than using it, so it is reached once.
  template <bool Scans>
  [[gnu::noinline]] Size mark_and_sum(Size row, U32* columns, T* values) const {
    Sum* sums = static_cast<Sum*>(space_.sums);
    U8* seen = space_.seen;
    U32* end = columns;
    for_each_product(row, [&](U32 column, Sum term) {
      sums[column] += term;
      if constexpr (!Scans) {
        *end = column;
        end += 1 - seen[column];
      }
      seen[column] = 1;
    });
    if constexpr (Scans) end = list_marked(seen, columns_, columns);
    const auto count = static_cast<Size>(end - columns);
    if constexpr (!Scans) sort_distinct(columns, count, columns_, space_.bits, space_.words);
    for (Size i = 0; i < count; ++i) {
      const U32 column = columns[i];
      values[i] = static_cast<T>(sums[column]);
      sums[column] = 0;
      seen[column] = 0;
    }
    return count;
  }

  /// A store need not wait for the last one, as setting a bit in the same word must.
  [[gnu::noinline]] Size mark_bytes(Size row, U32* columns) const {
    U8* seen = space_.seen;
    for_each_selected(row,
                      [&](Sum /*scale*/, const Entry<Column>* other, const Entry<Column>* end) {
                        for (; end - other >= 4; other += 4) {
                          Size places[4];
                          for (int i = 0; i < 4; ++i) places[i] = other[i].column;
                          for (const Size place : places) seen[place] = 1;
                        }
                        for (; other < end; ++other) seen[other->column] = 1;
                      });
    const U32* end = list_marked(seen, columns_, columns);
    __builtin_memset(seen, 0, columns_);
    return static_cast<Size>(end - columns);
  }

  template <bool Scans>
  [[gnu::noinline]] Size mark_bits(Size row, U32* columns) const {
    U64* marks = space_.bits;
    U32* end = space_.words;
    for_each_run(row, [&](U32 word, U64 bits) {
      if constexpr (Scans) {
        marks[word] |= bits;
      } else {
        mark(marks, word, bits, end);
      }
    });
    const Size words = columns_ / 64 + 1;
    if constexpr (Scans) {
      end = list_marked(marks, words, end);
    } else {
      sort_distinct(space_.words, static_cast<Size>(end - space_.words), words, marks + words,
                    space_.words + words + product_slack);
    }
    const auto marked = static_cast<Size>(end - space_.words);
    return static_cast<Size>(list_bits(marks, space_.words, marked, columns) - columns);
  }

  template <class Body>
  [[gnu::always_inline]] void for_each_run(Size row, Body body) const {
    if constexpr (Settings::has_runs) {
      const auto* offsets = arguments_.array<Position>(ProductArray::run_offsets);
      const auto* words = arguments_.array<Column>(ProductArray::run_words);
      const auto* bits = arguments_.array<U64>(ProductArray::run_bits);
      const Entry<Position>* end = entries_ + offsets_[row + 1];
      for (const Entry<Position>* entry = entries_ + offsets_[row]; entry < end; ++entry) {
        if constexpr (Settings::prefetches) {
          __builtin_prefetch(words + offsets[entry[4].column]);
          __builtin_prefetch(bits + offsets[entry[4].column]);
        }
        const Size end_run = offsets[entry->column + 1];
        for (Size run = offsets[entry->column]; run < end_run; ++run) body(words[run], bits[run]);
      }
    } else {
      for_each_product(row, [&](U32 column, Sum) { body(column / 64, U64{1} << column % 64); });
    }
  }

  [[gnu::noinline]] void sum_densely(Size row, const U32* columns, Size count, T* values) const {
    Sum* sums = static_cast<Sum*>(space_.sums);
    for_each_selected(row, [&](Sum scale, const Entry<Column>* other, const Entry<Column>* end) {
      // A row's columns differ, so several sums can be read before any is written.
      for (; end - other >= 4; other += 4) {
        Size places[4];
        Sum added[4];
        for (int i = 0; i < 4; ++i) places[i] = other[i].column;
        for (int i = 0; i < 4; ++i)
          added[i] = static_cast<Sum>(sums[places[i]] + term_of(scale, other[i]));
        for (int i = 0; i < 4; ++i) sums[places[i]] = added[i];
      }
      for (; other < end; ++other) sums[other->column] += term_of(scale, *other);
    });
    for (Size i = 0; i < count; ++i) {
      values[i] = static_cast<T>(sums[columns[i]]);
      sums[columns[i]] = 0;
    }
  }

  /// For a result too wide for a sum for each column to stay in the caches. A column's place in the
  /// row is the count of the bits before its own.
  [[gnu::noinline]] void sum_compactly(Size row, const U32* columns, Size count, T* values) const {
    Sum* sums = static_cast<Sum*>(space_.sums);
    U64* marks = space_.bits;
    U32* before = space_.before;
    for (auto i = static_cast<U32>(count); i-- > 0;) {
      marks[columns[i] / 64] |= U64{1} << columns[i] % 64;
      before[columns[i] / 64] = i;
    }
    for_each_product(row, [&](U32 column, Sum term) {
      const U64 below = marks[column / 64] & ((U64{1} << column % 64) - 1);
      sums[before[column / 64] + static_cast<U32>(__builtin_popcountll(below))] += term;
    });
    for (Size i = 0; i < count; ++i) {
      values[i] = static_cast<T>(sums[i]);
      sums[i] = 0;
      marks[columns[i] / 64] = 0;
    }
  }

  const Position* offsets_;
  const Entry<Position>* entries_;
  const Position* other_offsets_;
  const Entry<Column>* other_entries_;
  const RowMethod* methods_;
  const Arguments& arguments_;
  RowWorkspace space_;
  Size columns_;
};

}  // namespace spbench::kernel
