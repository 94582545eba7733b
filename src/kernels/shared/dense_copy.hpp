// A sparse entry needs a whole row of the operand. Where that is stored by columns, reading it in
// place would miss the cache k times an entry, so each call first copies it into row order.
#pragma once

#include "kernels/shared/dense.hpp"

namespace spbench::kernel {

/// Visits a thread's share of a matrix in an order that suits both layouts.
template <Size K, class Visit>
[[gnu::always_inline]] inline void visit_by_tiles(Size rows, int part, int parts, Visit visit) {
  constexpr Size tile_rows = 64;
  const Size end = even_cut(rows, part + 1, parts);
  for (Size tile = even_cut(rows, part, parts); tile < end; tile += tile_rows) {
    const Size tile_end = smaller(tile + tile_rows, end);
    for (Size column = 0; column < K; ++column) {
      for (Size row = tile; row < tile_end; ++row) visit(row, column);
    }
  }
}

/// `Stored` is the Product as the caller has it.
template <class Stored>
void copy_operand(const Arguments& arguments, int part, int parts) {
  using T = typename Stored::T;
  const Size rows = arguments.operand_rows;
  const typename Stored::Operand source{static_cast<const T*>(arguments.stored_operand), rows};
  auto* copy = static_cast<T*>(arguments.operand);
  visit_by_tiles<Stored::k>(rows, part, parts, [&](Size row, Size column) {
    copy[row * Stored::k + column] = source.at(row, column).read();
  });
}

/// For a library that writes its result in rows, into the scratch, when it is wanted in columns.
template <class Stored>
void copy_result(const Arguments& arguments, int part, int parts) {
  const auto* copy = static_cast<const typename Stored::T*>(arguments.scratch);
  const auto result = Stored::result(arguments);
  visit_by_tiles<Stored::k>(arguments.result_rows, part, parts, [&](Size row, Size column) {
    result.at(row, column).write(copy[row * Stored::k + column]);
  });
}

template <class Stored>
constexpr Phases after_copying_operand(const Phases& kernel) {
  Phases phases{{copy_operand<Stored>}};
  for (int i = 1; i < Phases::capacity; ++i) phases.list[i] = kernel.list[i - 1];
  return phases;
}

}  // namespace spbench::kernel
