#include "bench/check/cp_sums.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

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

template <class T, Index Lanes>
struct Unaligned {
  using Vector [[gnu::vector_size(Lanes * sizeof(T)), gnu::aligned(sizeof(T))]] = T;
};

/// Of these columns of the model, in vectors of `Lanes`.
template <class T, Index Vectors, Index Lanes>
void add_columns(const CooTensor& tensor, Range entries, const std::vector<const Bytes*>& factors,
                 const std::vector<double>& weights, Index column, InnerProduct& whole) {
  using Wide = typename Unaligned<double, Lanes>::Vector;
  using Stored = typename Unaligned<T, Lanes>::Vector;
  const Index k = weights.size();
  std::array<const T*, max_order> firsts{};
  for (Index mode = 0; mode < tensor.order; ++mode) firsts[mode] = factors[mode]->as<T>() + column;
  Wide sum{};
  Wide magnitude{};
  for (Index entry = entries.begin; entry < entries.end; ++entry) {
    const auto value = static_cast<double>(static_cast<T>(tensor.values[entry]));
    Wide terms[Vectors];
    for (Index v = 0; v < Vectors; ++v)
      terms[v] = value * reinterpret_cast<const Wide*>(&weights[column])[v];
    for (Index mode = 0; mode < tensor.order; ++mode) {
      const T* row = firsts[mode] + tensor.id(entry, mode) * k;
      for (Index v = 0; v < Vectors; ++v)
        terms[v] *= __builtin_convertvector(reinterpret_cast<const Stored*>(row)[v], Wide);
    }
    Wide own_sum = terms[0];
    Wide own_magnitude = own_sum > -own_sum ? own_sum : -own_sum;
    for (Index v = 1; v < Vectors; ++v) {
      own_sum += terms[v];
      own_magnitude += terms[v] > -terms[v] ? terms[v] : -terms[v];
    }
    sum += own_sum;
    magnitude += own_magnitude;
  }
  for (Index lane = 0; lane < Lanes; ++lane)
    whole = {whole.sum + sum[lane], whole.magnitude + magnitude[lane]};
}

template <class T>
InnerProduct inner_product_of(const CooTensor& tensor, Range entries,
                              const std::vector<const Bytes*>& factors,
                              const std::vector<double>& weights) {
  const Index k = weights.size();
  InnerProduct whole;
  // In batches, since one long sum would lose digits, and so that their rows stay in the cache.
  constexpr Index batch_entries = 256;
  const auto add_batch = [&](Range batch) {
    InnerProduct part;
    Index c = 0;
    for (; c + 24 <= k; c += 24) add_columns<T, 6, 4>(tensor, batch, factors, weights, c, part);
    for (; c + 8 <= k; c += 8) add_columns<T, 2, 4>(tensor, batch, factors, weights, c, part);
    for (; c + 2 <= k; c += 2) add_columns<T, 1, 2>(tensor, batch, factors, weights, c, part);
    if (c < k) add_columns<T, 1, 1>(tensor, batch, factors, weights, c, part);
    whole = {whole.sum + part.sum, whole.magnitude + part.magnitude};
  };
  for_each_batch(entries, add_batch, batch_entries);
  return whole;
}

template <class T>
InnerProduct logarithms_of(const CooTensor& tensor, Range entries,
                           const std::vector<const Bytes*>& factors,
                           const std::vector<double>& weights) {
  long double sum = 0;
  double magnitude = 0;
  std::vector<double> components;
  for (Index entry = entries.begin; entry < entries.end; ++entry) {
    const auto value = static_cast<T>(tensor.values[entry]);
    if (value == 0) continue;
    components = weights;
    for (Index mode = 0; mode < tensor.order; ++mode) {
      const T* row = factors[mode]->as<T>() + tensor.id(entry, mode) * weights.size();
      for (Index c = 0; c < weights.size(); ++c) components[c] *= row[c];
    }
    const double term = value * std::log(std::reduce(components.begin(), components.end()));
    sum += term;
    magnitude += std::abs(term);
  }
  return {static_cast<double>(sum), magnitude};
}

/// `sum_of(zero, entries)` sums one piece in the type of `zero`.
template <class SumOf>
InnerProduct sum_in_pieces(const CooTensor& tensor, Dtype dtype, SumOf sum_of) {
  std::vector<InnerProduct> pieces(summed_pieces);
  parallel_for(summed_pieces, [&](Index piece) {
    pieces[piece] = with_real(dtype, [&](auto zero) {
      return at_full_speed([&] { return sum_of(zero, share(tensor.nnz(), piece, summed_pieces)); });
    });
  });
  InnerProduct whole;
  for (const InnerProduct& piece : pieces)
    whole = {whole.sum + piece.sum, whole.magnitude + piece.magnitude};
  return whole;
}

}  // namespace

std::vector<double> plain_column_sums(const Bytes& factor, const Problem& problem) {
  std::vector<double> sums(problem.k);
  with_real(problem.dtype, [&]<class T>(T) {
    for (Index first = 0; first < factor.size() / sizeof(T); first += problem.k) {
      for (Index c = 0; c < problem.k; ++c) sums[c] += factor.as<T>()[first + c];
    }
  });
  return sums;
}

Gram plain_gram(const Bytes& factor, Index k, Dtype dtype) {
  std::vector<Gram> pieces(summed_pieces, Gram(k * k, 0));
  parallel_for(summed_pieces, [&](Index piece) {
    const Range rows = share(factor.size() / element_bytes(dtype) / k, piece, summed_pieces);
    at_full_speed([&] {
      if (dtype == Dtype::f32)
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
  return sum_in_pieces(tensor, problem.dtype, [&]<class T>(T, Range entries) {
    return inner_product_of<T>(tensor, entries, factors, weights);
  });
}

InnerProduct plain_logarithms(const CooTensor& tensor, const std::vector<const Bytes*>& factors,
                              const std::vector<double>& weights, const Problem& problem) {
  return sum_in_pieces(tensor, problem.dtype, [&]<class T>(T, Range entries) {
    return logarithms_of<T>(tensor, entries, factors, weights);
  });
}

}  // namespace spbench::als
