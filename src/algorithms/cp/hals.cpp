// It is compiled to fuse multiplications and additions.
#include "algorithms/cp/hals.hpp"

#include <algorithm>

#include "algorithms/widest_vectors.hpp"

namespace spbench::als {
namespace {

template <class T, Index Bytes, Index Abreast>
[[gnu::always_inline]] inline void improve_column(const Hals<T>& hals, Index c, const T* targets,
                                                  T* columns) {
  using Vector [[gnu::vector_size(Bytes), gnu::aligned(sizeof(T))]] = T;
  constexpr Index vectors = Abreast * sizeof(T) / Bytes;
  const Index k = hals.k;
  Vector best[vectors];
#pragma GCC unroll 8
  for (Index v = 0; v < vectors; ++v)
    best[v] = reinterpret_cast<const Vector*>(targets)[c * vectors + v];
  const T* couplings = &hals.couplings[c * k];
  for (Index j = 0; j < k; ++j) {
#pragma GCC unroll 8
    for (Index v = 0; v < vectors; ++v)
      best[v] += couplings[j] * reinterpret_cast<Vector*>(columns)[j * vectors + v];
  }
  // A NaN stays, so that the caller sees it.
#pragma GCC unroll 8
  for (Index v = 0; v < vectors; ++v)
    reinterpret_cast<Vector*>(columns)[c * vectors + v] = best[v] <= 0 ? Vector{} : best[v];
}

template <class T, Index Bytes>
[[gnu::always_inline]] inline void improve_rows(const Hals<T>& hals, View<T> product,
                                                View<T> factor, View<T> improved, T* spare) {
  constexpr Index abreast = std::min(8 * Bytes / sizeof(T), Hals<T>::most_rows_abreast);
  const Index k = hals.k;
  const Index turns = hals_sweeps(k) * k;
  // Both are stored by columns.
  T* targets = spare;
  T* columns = spare + k * abreast;
  for (Index first = 0; first < factor.rows; first += abreast) {
    for (Index i = 0; i < abreast; ++i) {
      const Index row = std::min(first + i, factor.rows - 1) * k;
      for (Index c = 0; c < k; ++c) {
        targets[c * abreast + i] = product.first[row + c] * hals.product_scales[c];
        columns[c * abreast + i] = factor.first[row + c] * hals.start_scales[c];
      }
    }
    for (Index turn = 0, c = 0; turn < turns; ++turn, c = c + 1 == k ? 0 : c + 1)
      improve_column<T, Bytes, abreast>(hals, c, targets, columns);
    for (Index i = 0; i < std::min(abreast, factor.rows - first); ++i) {
      for (Index c = 0; c < k; ++c)
        improved.first[(first + i) * improved.stride + c] = columns[c * abreast + i];
    }
  }
}

}  // namespace

template <class T>
Hals<T>::Hals(const Gram& others, const std::vector<double>& earlier_weights,
              const std::vector<double>& weights)
    : k(weights.size()), product_scales(k), couplings(k * k, 0) {
  for (Index c = 0; c < k; ++c) {
    start_scales.push_back(static_cast<T>(earlier_weights[c] / weights[c]));
    const double own = others[c * k + c] * weights[c];
    // A start may have a column of zeros in another mode. This one then stays as it is.
    if (own == 0) {
      couplings[c * k + c] = 1;
      continue;
    }
    product_scales[c] = static_cast<T>(1 / own);
    for (Index j = 0; j < k; ++j)
      couplings[c * k + j] = j == c ? 0 : static_cast<T>(-others[c * k + j] * weights[j] / own);
  }
}

template <class T>
void Hals<T>::improve(View<T> product, View<T> factor, View<T> improved, T* spare) const {
  with_widest_vectors([&](auto bytes) __attribute__((always_inline)) {
    improve_rows<T, bytes()>(*this, product, factor, improved, spare);
  });
}

template class Hals<float>;
template class Hals<double>;

}  // namespace spbench::als
