#include "bench/check/cp_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "algorithms/cp/factor_update.hpp"
#include "algorithms/cp/gram.hpp"
#include "algorithms/decomposition.hpp"
#include "algorithms/factors.hpp"
#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "bench/check/check.hpp"
#include "bench/check/cp_sums.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench {
namespace {

/// In the iteration's longest sums: a slice of the last mode, and a block of a Gram matrix.
double most_terms(const Factors& factors) {
  const CooTensor& tensor = factors.tensor;
  const Buffer<Index> slices = tensor.slice_sizes(tensor.order - 1);
  const Index longest = factors.processes().sum(slices.empty() ? 0 : std::ranges::max(slices));
  return static_cast<double>(longest + tensor.order * als::rows_in_block(factors.problem));
}

struct PlainFit {
  double fit;
  double magnitude;  ///< Of the terms of the inner product.
};

PlainFit plain_fit(const Decomposition& method, const std::vector<double>& weights) {
  Factors& factors = method.factors;
  std::vector<als::Gram> grams;
  for (const std::size_t mode : factors.tensor.all_modes())
    factors.exchange.add_up(grams.emplace_back(
        als::plain_gram(factors.owned(mode), factors.problem.k, factors.problem.dtype)));
  const als::InnerProduct own =
      als::plain_inner_product(factors.tensor, factors.local(), weights, factors.problem);
  const double inner_product = factors.processes().sum(own.sum);
  return {als::fit_of(method.tensor_square, als::model_square(grams, weights), inner_product),
          factors.processes().sum(own.magnitude)};
}

}  // namespace

CheckedModel check_model(const als::CpAls& method) {
  const PlainFit plain = plain_fit(method, method.weights());
  const Problem& problem = method.factors.problem;
  const double claimed = method.history().back();
  const std::vector<double>& norms = method.norm_history();
  const double terms = most_terms(method.factors);
  const double bound = 4 * terms * epsilon_of(problem.dtype) *
                       (1 + (norms.back() * norms.back() + plain.magnitude) / method.tensor_square);
  CheckResult verdict =
      judge(std::abs(std::pow(1 - claimed, 2) - std::pow(1 - plain.fit, 2)) / bound, [&] {
        return fmt::format("the iteration gave a fit of {}, but its factors have {}", claimed,
                           plain.fit);
      });
  if (verdict.fault) return {verdict, plain.fit};

  // A fit comes from a difference of squares, and so has the root of their error.
  const std::size_t order = method.factors.tensor.order;
  const double noise = 4 * std::sqrt((terms + static_cast<double>(4 * order * order * problem.k)) *
                                     epsilon_of(problem.dtype));
  verdict.include(check_rising_fit(method.history(), [&](std::size_t i) {
    return noise * (1 + std::max(norms[i - 1], norms[i]) / std::sqrt(method.tensor_square));
  }));
  return {verdict, plain.fit};
}

// It may fall from one iteration to the next, since the method lifts elements that are stuck at 0.
CheckedModel check_model(const apr::CpApr& method) {
  Factors& factors = method.factors;
  std::vector<double> components = method.weights();
  for (const std::size_t mode : factors.tensor.all_modes()) {
    std::vector<double> sums = als::plain_column_sums(factors.owned(mode), factors.problem);
    factors.exchange.add_up(sums);
    std::ranges::transform(components, sums, components.begin(), std::multiplies());
  }
  const double whole = std::accumulate(components.begin(), components.end(), 0.0);
  const als::InnerProduct own =
      als::plain_logarithms(factors.tensor, factors.local(), method.weights(), factors.problem);
  const double likelihood = factors.processes().sum(own.sum) - whole;

  const double claimed = method.history().back();
  const double share =
      1e-10 + 4 * static_cast<double>(factors.tensor.order) * epsilon_of(factors.problem.dtype);
  const double bound = share * (whole + factors.processes().sum(own.magnitude));
  const CheckResult verdict =
      judge(claimed == likelihood ? 0 : std::abs(claimed - likelihood) / bound, [&] {
        return fmt::format("the iteration gave a log-likelihood of {}, but its factors have {}",
                           claimed, likelihood);
      });
  return {verdict, plain_fit(method, method.weights()).fit, likelihood};
}

}  // namespace spbench
