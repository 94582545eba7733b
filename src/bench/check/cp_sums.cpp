#include "bench/check/cp_sums.hpp"

#include <algorithm>
#include <cmath>

#include "base/modern_cpu.hpp"
#include "base/system/parallel.hpp"

namespace spbench::als {
namespace {

/// Fixed, so that the sums round alike on any number of threads.
constexpr Index summed_pieces = 32;

template <class T>
void add_outer_products(const T* factor, Range rows, Index k, double* gram) {
  for (const T* row = factor + rows.begin * k; row < factor + rows.end * k; row += k) {
    for (Index i = 0; i < k; ++i) {
      const double left = row[i];
#pragma omp simd
      for (Index j = 0; j < k; ++j) gram[i * k + j] += left * row[j];
    }
  }
}

template <class T>
InnerProduct inner_product_of(const CooTensor& tensor, Range entries,
                              const std::vector<const Bytes*>& factors,
                              const std::vector<double>& weights) {
  const Index k = weights.size();
  InnerProduct whole;
  std::vector<double> terms(k);
  // In batches, since one long sum would lose digits.
  for_each_batch(entries, [&](Range batch) {
    InnerProduct part;
    for (Index entry = batch.begin; entry < batch.end; ++entry) {
      for (Index c = 0; c < k; ++c) terms[c] = weights[c] * static_cast<T>(tensor.values[entry]);
      for (std::size_t mode = 0; mode < tensor.order; ++mode) {
        const T* row = factors[mode]->as<T>() + tensor.id(entry, mode) * k;
        for (Index c = 0; c < k; ++c) terms[c] *= row[c];
      }
      for (const double term : terms) part = {part.sum + term, part.magnitude + std::abs(term)};
    }
    whole = {whole.sum + part.sum, whole.magnitude + part.magnitude};
  });
  return whole;
}

}  // namespace

Gram plain_gram(const Bytes& factor, const Problem& problem) {
  const Index k = problem.k;
  std::vector<Gram> pieces(summed_pieces, Gram(k * k, 0));
  parallel_for(summed_pieces, [&](Index piece) {
    const Range rows = share(factor.size() / problem.row_bytes(), piece, summed_pieces);
    at_full_speed([&] {
      if (problem.dtype == Dtype::f32)
        return add_outer_products(factor.as<float>(), rows, k, pieces[piece].data());
      add_outer_products(factor.as<double>(), rows, k, pieces[piece].data());
    });
  });
  Gram gram(k * k, 0);
  for (const Gram& piece : pieces) {
    for (Index i = 0; i < gram.size(); ++i) gram[i] += piece[i];
  }
  return gram;
}

InnerProduct plain_inner_product(const CooTensor& tensor, const std::vector<const Bytes*>& factors,
                                 const std::vector<double>& weights, const Problem& problem) {
  std::vector<InnerProduct> pieces(summed_pieces);
  parallel_for(summed_pieces, [&](Index piece) {
    const Range entries = share(tensor.nnz(), piece, summed_pieces);
    pieces[piece] = problem.dtype == Dtype::f32
                        ? inner_product_of<float>(tensor, entries, factors, weights)
                        : inner_product_of<double>(tensor, entries, factors, weights);
  });
  InnerProduct whole;
  for (const InnerProduct& piece : pieces)
    whole = {whole.sum + piece.sum, whole.magnitude + piece.magnitude};
  return whole;
}

}  // namespace spbench::als
