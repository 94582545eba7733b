// The dense matrices of a product, in either layout.
#pragma once

#include "kernels/shared/vector.hpp"

namespace spbench::kernel {

/// A position in a matrix of K columns, from which it reads and writes along the row.
template <class T, class Pointer, Size K, bool ByColumns, bool Conjugated = false>
struct Dense {
  Pointer first;
  Size rows = 1;

  [[gnu::always_inline]] Dense at(Size i, Size c = 0) const {
    return {first + (ByColumns ? c * rows + i : i * K + c), rows};
  }

  template <int Width = 1>
  [[gnu::always_inline]] Vector<T, Width> read() const {
    Vector<T, Width> value;
    if constexpr (ByColumns) {
      value =
          make_vector<T, Width>([&](int lane) { return first[static_cast<Size>(lane) * rows]; });
    } else {
      value = load<Vector<T, Width>>(first);
    }
    return Conjugated ? conjugate(value) : value;
  }

  template <int Width = 1, bool Streaming = false>
  [[gnu::always_inline]] void write(const Vector<T, Width>& value) const {
    if constexpr (Width == 1) {
      *first = value;
    } else if constexpr (ByColumns) {
#pragma GCC unroll 32
      for (int lane = 0; lane < Width; ++lane) first[static_cast<Size>(lane) * rows] = value[lane];
    } else {
      store<Streaming>(first, value);
    }
  }

  template <int Width = 1>
  [[gnu::always_inline]] void add(Vector<T, Width> value) const {
    value += read<Width>();
    write<Width>(value);
  }
};

/// A plain array, seen as one row.
template <class T>
using ReadArray = Dense<T, const T*, 1, false>;
template <class T>
using WriteArray = Dense<T, T*, 1, false>;

/// How the dense matrices of a case are stored. Other layouts are structs with the same members.
struct RowMajor {
  static constexpr bool result_by_columns = false;
  static constexpr bool operand_by_columns = false;
  static constexpr bool operand_is_conjugated = false;
};

/// What a case multiplies. Every kernel is a template over one of these.
template <class Element, Size K, class Layout = RowMajor>
struct Product {
  using T = Element;
  using Operand = Dense<T, const T*, K, Layout::operand_by_columns, Layout::operand_is_conjugated>;
  using Result = Dense<T, T*, K, Layout::result_by_columns>;
  static constexpr Size k = K;
  static constexpr bool result_by_columns = Layout::result_by_columns;

  static Operand operand(const Arguments& arguments) {
    return {static_cast<const T*>(arguments.operand), arguments.operand_rows};
  }
  static Result result(const Arguments& arguments) {
    return {static_cast<T*>(arguments.result), arguments.result_rows};
  }
};

/// Where part `part` starts when `count` items are dealt evenly.
constexpr Size even_cut(Size count, int part, int parts) {
  return count * static_cast<Size>(part) / static_cast<Size>(parts);
}

}  // namespace spbench::kernel
