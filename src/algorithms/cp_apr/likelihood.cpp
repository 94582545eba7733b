#include "algorithms/cp_apr/likelihood.hpp"

#include <cmath>
#include <numeric>

#include "base/index.hpp"
#include "base/modern_cpu.hpp"
#include "base/system/memory.hpp"
#include "base/system/on_threads.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench::apr {
namespace {

template <class T>
double dot(const double* a, const T* b, Index count) {
  constexpr Index lanes = 4;
  using Wide [[gnu::vector_size(lanes * sizeof(double)), gnu::aligned(sizeof(double))]] = double;
  using Stored [[gnu::vector_size(lanes * sizeof(T)), gnu::aligned(sizeof(T))]] = T;
  Wide sums{};
  Index c = 0;
  for (; c + lanes <= count; c += lanes)
    sums += *reinterpret_cast<const Wide*>(a + c) *
            __builtin_convertvector(*reinterpret_cast<const Stored*>(b + c), Wide);
  double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
  for (; c < count; ++c) sum += a[c] * b[c];
  return sum;
}

/// Neighbouring entries often differ in their last index alone, and then share `leading`.
template <class T>
void evaluate(const CooTensor& tensor, Range entries, const std::vector<const Bytes*>& factors,
              const std::vector<double>& weights, double* leading, double* models) {
  const Index k = weights.size();
  const std::size_t order = tensor.order;
  const T* last_factor = factors.back()->as<T>();
  const CooEntries::Id* ids = tensor.ids_of(entries.begin);
  for (Index i = 0; i < entries.size(); ++i, ids += order) {
    CooEntries::Id changes = i == 0 ? 1 : 0;
    for (std::size_t mode = 0; mode + 1 < order && i > 0; ++mode)
      changes |= ids[mode] ^ (ids - order)[mode];
    for (std::size_t mode = 0; mode + 1 < order && changes != 0; ++mode) {
      const T* row = factors[mode]->as<T>() + ids[mode] * k;
      const double* earlier = mode == 0 ? weights.data() : leading;
#pragma omp simd
      for (Index c = 0; c < k; ++c) leading[c] = earlier[c] * row[c];
    }
    models[i] = dot(leading, last_factor + ids[order - 1] * k, k);
  }
}

/// Most counts are 1, and their terms share one logarithm for as long as the product stays in
/// range.
template <class T>
double sum_logarithms(std::span<const double> values, const double* models) {
  const auto is_moderate = [](double number) { return number > 1e-150 && number < 1e150; };
  double sum = 0;
  double product = 1;
  for (Index i = 0; i < values.size(); ++i) {
    const auto value = static_cast<T>(values[i]);
    if (value == 1 && is_moderate(models[i])) {
      product *= models[i];
      if (!is_moderate(product)) sum += std::log(std::exchange(product, 1));
    } else if (value != 0) {
      sum += value * std::log(models[i]);
    }
  }
  return sum + std::log(product);
}

}  // namespace

double log_likelihood(Factors& factors, const std::vector<double>& weights) {
  const Problem& problem = factors.problem;
  const std::vector<const Bytes*> local = factors.local();
  std::vector<double> sums(problem.parts());
  std::vector<Buffer<double>> spares(problem.parts(), Buffer<double>(problem.k + batch_size));
  on_threads(problem.threads, [&](int thread) {
    const auto part = static_cast<Index>(thread);
    // In batches, since one long sum would lose digits.
    for_each_batch(share(factors.tensor.nnz(), part, problem.parts()), [&](Range batch) {
      sums[part] += with_real(problem.dtype, [&]<class T>(T) {
        double* models = spares[part].data() + problem.k;
        at_full_speed([&] {
          evaluate<T>(factors.tensor, batch, local, weights, spares[part].data(), models);
        });
        return sum_logarithms<T>({&factors.tensor.values[batch.begin], batch.size()}, models);
      });
    });
  });
  double sum = std::accumulate(sums.begin(), sums.end(), 0.0);
  factors.exchange.add_up({&sum, 1});
  return sum - std::accumulate(weights.begin(), weights.end(), 0.0);
}

}  // namespace spbench::apr
