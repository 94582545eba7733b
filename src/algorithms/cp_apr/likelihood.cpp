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

/// Neighbouring entries often differ in their last index alone, and then share `leading`.
template <class T>
double sum_logarithms(const CooTensor& tensor, Range entries,
                      const std::vector<const Bytes*>& factors, const std::vector<double>& weights,
                      double* leading) {
  const Index k = weights.size();
  const std::size_t last = tensor.order - 1;
  double sum = 0;
  for (Index entry = entries.begin; entry < entries.end; ++entry) {
    const CooEntries::Id* ids = tensor.ids_of(entry);
    CooEntries::Id changes = entry == entries.begin ? 1 : 0;
    for (std::size_t mode = 0; mode < last && entry > entries.begin; ++mode)
      changes |= ids[mode] ^ tensor.ids_of(entry - 1)[mode];
    for (std::size_t mode = 0; mode < last && changes != 0; ++mode) {
      const T* row = factors[mode]->as<T>() + ids[mode] * k;
      const double* earlier = mode == 0 ? weights.data() : leading;
#pragma omp simd
      for (Index c = 0; c < k; ++c) leading[c] = earlier[c] * row[c];
    }
    const T* row = factors[last]->as<T>() + ids[last] * k;
    double model = 0;
#pragma omp simd reduction(+ : model)
    for (Index c = 0; c < k; ++c) model += leading[c] * row[c];
    if (const auto value = static_cast<T>(tensor.values[entry]); value != 0)
      sum += value * std::log(model);
  }
  return sum;
}

}  // namespace

double log_likelihood(Factors& factors, const std::vector<double>& weights) {
  const Problem& problem = factors.problem;
  const std::vector<const Bytes*> local = factors.local();
  std::vector<double> sums(problem.parts());
  std::vector<Buffer<double>> spares(problem.parts(), Buffer<double>(problem.k));
  on_threads(problem.threads, [&](int thread) {
    const auto part = static_cast<Index>(thread);
    // In batches, since one long sum would lose digits.
    for_each_batch(share(factors.tensor.nnz(), part, problem.parts()), [&](Range batch) {
      sums[part] += with_real(problem.dtype, [&]<class T>(T) {
        return at_full_speed([&] {
          return sum_logarithms<T>(factors.tensor, batch, local, weights, spares[part].data());
        });
      });
    });
  });
  double sum = std::accumulate(sums.begin(), sums.end(), 0.0);
  factors.exchange.add_up({&sum, 1});
  return sum - std::accumulate(weights.begin(), weights.end(), 0.0);
}

}  // namespace spbench::apr
