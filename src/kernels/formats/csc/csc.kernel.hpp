// Compressed sparse columns: each column, scaled by its element of the operand, is added to the
// result in memory. Two threads must never add to one element, and neither way here needs atomics.
// Either each thread owns a band of rows, which is stored as a CSC matrix of its own; or each takes
// some columns and a private result, and a second phase sums those.
#pragma once

#include "kernels/shared/row_product.hpp"

namespace spbench::kernel {

/// The rows have this many entries to spare, for prefetching.
[[maybe_unused]] constexpr Size csc_lookahead = 16;

/// With `IsListed`, only some columns are stored, and an array says which.
template <class P, class Index, bool IsListed = false>
struct CscColumns {
  using T = typename P::T;
  const Index* starts;
  const Index* rows;
  const T* values;
  const Index* listed;
  typename P::Operand operand;

  /// Columns count from the stored one at `first`.
  CscColumns(const Arguments& arguments, Size first)
      : starts(arguments.array<Index>(0) + first),
        rows(arguments.array<Index>(1)),
        values(arguments.array<T>(2)),
        listed(arguments.array<Index>(3) + (IsListed ? first : 0)),
        operand(P::operand(arguments)) {}

  Size operand_row(Size column) const { return IsListed ? listed[column] : column; }

  /// One dense column of the result, whose elements are adjacent.
  void add_to_vector(Size begin, Size end, Size dense_column, T* __restrict result) const {
    for (Size column = begin; column < end; ++column) {
      const T factor = operand.at(operand_row(column), dense_column).read();
      const Size stop = starts[column + 1];
#pragma GCC unroll 4
      for (Size entry = starts[column]; entry < stop; ++entry) {
        result[rows[entry]] += times(values[entry], factor);
      }
    }
  }

  void add_to(Size begin, Size end, typename P::Result result) const {
    if constexpr (P::k == 1 || P::result_by_columns) {
      for (Size c = 0; c < P::k; ++c) add_to_vector(begin, end, c, result.at(0, c).first);
    } else {
      for (Size column = begin; column < end; ++column) {
        const Size stop = starts[column + 1];
        for (Size entry = starts[column]; entry < stop; ++entry) {
          prefetch_row<P::k>(result.at(rows[entry + csc_lookahead]).first);
          add_scaled_row<P>(values[entry], operand.at(operand_row(column)), result.at(rows[entry]));
        }
      }
    }
  }
};

template <class P, class Index, bool IsListed = false>
struct CscByRows {
  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    zero_rows<P>(P::result(arguments), arguments.cuts[part].row, arguments.cuts[part + 1].row);
    const Size first = arguments.cuts[part].position;
    const CscColumns<P, Index, IsListed> band(arguments, first);
    band.add_to(0, arguments.cuts[part + 1].position - first, P::result(arguments));
  }

  static constexpr Phases phases{{multiply}};
};

template <class P, class Index>
struct CscByColumns {
  using T = typename P::T;

  /// The first part's is the result itself.
  static T* result_of(const Arguments& arguments, int part) {
    if (part == 0) return static_cast<T*>(arguments.result);
    return static_cast<T*>(arguments.scratch) +
           static_cast<Size>(part - 1) * arguments.result_rows * P::k;
  }

  static void multiply(const Arguments& arguments, int part, int /*parts*/) {
    const typename P::Result own{result_of(arguments, part), arguments.result_rows};
    zero_rows<P>(own, 0, own.rows);
    CscColumns<P, Index>(arguments, 0)
        .add_to(arguments.cuts[part].position, arguments.cuts[part + 1].position, own);
  }

  static void reduce(const Arguments& arguments, int part, int parts) {
    const Size elements = arguments.result_rows * P::k;
    const Size end = even_cut(elements, part + 1, parts);
    T* __restrict total = result_of(arguments, 0);
    for (int source = 1; source < parts; ++source) {
      const T* partial = result_of(arguments, source);
      for (Size i = even_cut(elements, part, parts); i < end; ++i) total[i] += partial[i];
    }
  }

  static constexpr Phases phases{{multiply, reduce}};
};

}  // namespace spbench::kernel
