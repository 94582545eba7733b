// The ways in which slim's SpMV reads the operand at a vector's worth of columns.
#pragma once

#include "kernels/formats/slim/layout.kernel.hpp"
#include "kernels/shared/shuffle.hpp"

namespace spbench::kernel {

/// One load for each column. The hardware's own gather is slower, on both AMD and Intel.
template <class T, bool Prefetches>
struct OperandInMemory {
  const T* first;

  OperandInMemory(const T* elements, Size /*count*/) : first(elements) {}

  template <int Width, class Column>
  [[gnu::always_inline]] Vector<T, Width> read(const Column* columns) const {
    if constexpr (Prefetches) {
      constexpr Size lookahead = 128;
      for (Size lane = 0; lane < Width; ++lane) prefetch_far(first + columns[lookahead + lane]);
    }
    if constexpr (sizeof(T) == 8 && !is_complex<T> && Width >= 4) {
      Size unpacked[Width];
      unpack(columns, unpacked);
      return splits_vectors ? gather<T, Width>(first, unpacked)
                            : gather_by_blends<T, Width>(first, unpacked);
    } else {
      return gather<T, Width>(first, columns);
    }
  }
};

/// For a window whose columns all lie within `Bytes` of the operand, which are two or four of the
/// widest vectors. One or two permutes then replace a vector's loads.
template <class T, Size Bytes>
struct OperandInRegisters {
  const T* first;
  Vector<T> table[Bytes / vector_bytes] = {};

  OperandInRegisters(const T* elements, Size count) : first(elements) {
    T padded[Bytes / sizeof(T)] = {};
    __builtin_memcpy(padded, elements, smaller(count * sizeof(T), Bytes));
    for (Size i = 0; i < Bytes / vector_bytes; ++i)
      table[i] = load<Vector<T>>(padded + i * lanes<T>);
  }

  template <int Width, class Column>
  [[gnu::always_inline]] Vector<T, Width> read(const Column* columns) const {
    if constexpr (Width == lanes<T> && can_look_up<T>) {
      return look_up<T>(table, columns);
    } else {
      return gather<T, Width>(first, columns);
    }
  }
};

}  // namespace spbench::kernel
