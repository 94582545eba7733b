// It is compiled to fuse multiplications and additions.
#include "algorithms/block_product.hpp"

#include <algorithm>
#include <array>

#include "algorithms/widest_vectors.hpp"
#include "base/system/memory.hpp"

namespace spbench {
namespace {

/// Its sums stay in registers, of which AVX2 has 16.
template <class T, Index Bytes, Index Vectors>
[[gnu::always_inline]] inline void multiply_tile(const BlockProduct<T>& product, Index row,
                                                 Index column, Index step) {
  using Vector [[gnu::vector_size(Bytes), gnu::aligned(sizeof(T))]] = T;
  std::array<const T*, tile_rows> left{};
  for (Index i = 0; i < tile_rows; ++i)
    left[i] = product.a + std::min(row + i, product.rows - 1) * product.a_row_step;
  Vector sums[tile_rows][Vectors] = {};
  const T* right = product.b + column;
  for (Index p = 0, at = 0; p < product.inner; ++p, at += product.a_inner_step, right += step) {
#pragma GCC unroll 4
    for (Index i = 0; i < tile_rows; ++i) {
#pragma GCC unroll 3
      for (Index v = 0; v < Vectors; ++v)
        sums[i][v] += left[i][at] * reinterpret_cast<const Vector*>(right)[v];
    }
  }
#pragma GCC unroll 4
  for (Index i = 0; i < tile_rows; ++i) {
#pragma GCC unroll 3
    for (Index v = 0; v < Vectors; ++v)
      reinterpret_cast<Vector*>(product.c + (row + i) * step + column)[v] = sums[i][v];
  }
}

template <class T, Index Bytes>
[[gnu::always_inline]] inline void multiply_tiles(const BlockProduct<T> product) {
  constexpr Index lanes = Bytes / sizeof(T);
  const Index step = round_up(product.columns, lanes);
  for (Index column = 0, vectors = 0; column < step; column += vectors * lanes) {
    // A tile of one vector has too few sums to hide their latency, so four go as two and two.
    const Index left = (step - column) / lanes;
    vectors = left == 4 ? 2 : std::min<Index>(left, 3);
    const Index end = column + vectors * lanes;
    const Index rows = product.is_symmetric ? std::min(product.rows, end) : product.rows;
    for (Index row = 0; row < rows; row += tile_rows) {
      if (vectors == 3) multiply_tile<T, Bytes, 3>(product, row, column, step);
      if (vectors == 2) multiply_tile<T, Bytes, 2>(product, row, column, step);
      if (vectors == 1) multiply_tile<T, Bytes, 1>(product, row, column, step);
    }
  }
}

}  // namespace

template <class T>
void BlockProduct<T>::compute() const {
  with_widest_vectors([&](auto bytes)
                          __attribute__((always_inline)) { multiply_tiles<T, bytes()>(*this); });
}

template struct BlockProduct<float>;
template struct BlockProduct<double>;

}  // namespace spbench
