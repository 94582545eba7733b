// Products of blocks that fit the cache, on the calling thread. BLAS would take a lock that all
// threads share in each call, and these calls last only microseconds.
#pragma once

#include "base/index.hpp"
#include "base/system/cpu_traits.hpp"

namespace spbench {

/// c = a b, where element (i, p) of a is at `i * a_row_step + p * a_inner_step`. The matrices b and
/// c are row-major, with `padded<T>(columns)` elements in a row, and c has room for its rows
/// rounded up to `tile_rows`.
template <class T>
struct BlockProduct {
  const T* a;
  Index a_row_step;
  Index a_inner_step;
  const T* b;
  T* c;
  Index rows;
  Index inner;
  Index columns;
  bool is_symmetric = false;  ///< Then only the elements on and above the diagonal are sure.

  void compute() const;
};

inline constexpr Index tile_rows = 4;

/// To whole vectors of this CPU.
template <class T>
Index padded(Index columns) {
  return round_up(columns, CpuTraits::current().vector_bytes / sizeof(T));
}

}  // namespace spbench
