#include "bench/check/tucker_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "algorithms/cp/gram.hpp"
#include "algorithms/factors.hpp"
#include "base/modern_cpu.hpp"
#include "base/system/parallel.hpp"
#include "bench/check/check.hpp"
#include "bench/check/cp_sums.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/numbers.hpp"
#include "kernels/primitives/ttmc/ttmc.hpp"
#include "kernels/reference/expected.hpp"
#include "kernels/reference/reference.hpp"
#include "spbench/options.hpp"

namespace spbench {
namespace {

/// `sums` has the core's elements, and then their bounds.
void add_rows(const ExpectedElements& product, Index width, const Numbers& factor, Index rank,
              double rounding, double* sums) {
  double* bounds = sums + width * rank;
  for (Index row = 0; row < factor.size() / rank; ++row) {
    const double* own = &factor.values[row * rank];
    for (Index i = 0; i < width; ++i) {
      const double sum = product.sums[row * width + i];
      const double bound = std::abs(product.bounds[row * width + i]) + rounding * std::abs(sum);
#pragma omp simd
      for (Index c = 0; c < rank; ++c) {
        sums[i * rank + c] += sum * own[c];
        bounds[i * rank + c] += bound * std::abs(own[c]);
      }
    }
  }
}

CheckResult check_orthonormal(Factors& factors, std::size_t mode) {
  const Problem& problem = factors.problem;
  const Index rank = problem.factor_width(mode);
  const Index rows = factors.processes().sum(factors.exchange.owned_rows(mode).count);
  als::Gram gram = als::plain_gram(factors.owned(mode), rank, problem.dtype);
  factors.exchange.add_up(gram);
  const double distance = distance_from_identity(gram, rank, std::min(rank, rows));
  const double bound = 4 * epsilon_of(problem.dtype) +
                       static_cast<double>(64 * rank + rows) * epsilon_of(Dtype::f64);
  return judge(distance / bound, [&] {
    return fmt::format("the factor of mode {} is {} from being orthonormal",
                       problem.mode_number(mode), distance);
  });
}

}  // namespace

ExpectedCore::ExpectedCore(const SparseInput& input, const Problem& problem,
                           const std::vector<const Bytes*>& factors) {
  const std::size_t last = input.tensor->order - 1;
  const Reference product =
      ttmc_primitive().reference({input, problem, factors, Strictness::rounding, last});
  const Index rank = problem.factor_width(last);
  const Index size = product.width() * rank;
  const double rounding =
      4 * epsilon_of(problem.dtype) + static_cast<double>(product.rows()) * epsilon_of(Dtype::f64);
  // The pieces do not depend on the threads, so neither does the rounding.
  std::vector<Buffer<double>> pieces(std::clamp<Index>((1 << 21) / size, 2, 32),
                                     Buffer<double>(2 * size, 0));
  parallel_for(pieces.size(), [&](Index piece) {
    ExpectedElements spare;
    Numbers factor;
    for (Index block = piece; block < product.block_count(); block += pieces.size()) {
      const Range rows = product.rows_of(block);
      load_elements(problem.dtype,
                    &factors[last]->span()[rows.begin * problem.factor_row_bytes(last)],
                    rows.size() * rank, factor);
      const ExpectedElements& expected = product.elements_of(block, spare);
      at_full_speed([&] {
        add_rows(expected, product.width(), factor, rank, rounding, pieces[piece].data());
      });
    }
  });
  elements.assign(size, 0);
  bounds.assign(size, std::numeric_limits<double>::min());
  for (const Buffer<double>& piece : pieces) {
    for (Index i = 0; i < size; ++i) {
      elements[i] += piece[i];
      bounds[i] += piece[size + i];
    }
  }
}

double ExpectedCore::fit(double tensor_square) const {
  const double square = std::inner_product(elements.begin(), elements.end(), elements.begin(), 0.0);
  return als::fit_of(tensor_square, square, square);
}

double distance_from_identity(const Buffer<double>& gram, Index rank, Index columns) {
  double most = 0;
  for (Index i = 0; i < gram.size(); ++i) {
    const double distance =
        std::abs(gram[i] - (i / rank == i % rank && i % rank < columns ? 1 : 0));
    most = std::isnan(distance) ? unbounded : std::max(most, distance);
  }
  return most;
}

CheckedModel check_model(const hooi::Hooi& method) {
  Factors& factors = method.factors;
  CheckResult verdict;
  for (const std::size_t mode : factors.tensor.all_modes())
    verdict.include(check_orthonormal(factors, mode));

  ExpectedCore expected(factors.tree.input, factors.problem, factors.local());
  factors.exchange.add_up(expected.elements);
  factors.exchange.add_up(expected.bounds);
  double error_square = 0;
  for (Index i = 0; i < expected.elements.size(); ++i) {
    const double got = method.core()[i];
    // The processes' products are added up in the case's type too.
    const double bound = expected.bounds[i] * factors.processes().size();
    error_square += std::pow(bound / std::sqrt(method.tensor_square), 2);
    verdict.include(judge(std::abs(got - expected.elements[i]) / bound, [&] {
      return fmt::format("element {} of the core is {}, but should be {}", i + 1, got,
                         expected.elements[i]);
    }));
  }
  // A fit comes from a difference of squares, and so has the root of their error.
  const auto columns = static_cast<double>(factors.tensor.order * factors.problem.k);
  const double noise =
      4 * std::sqrt(std::sqrt(error_square) + 64 * columns * epsilon_of(factors.problem.dtype));
  verdict.include(
      check_rising_fit(method.history(), [&](std::size_t /*iteration*/) { return noise; }));
  return {verdict, expected.fit(method.tensor_square)};
}

}  // namespace spbench
