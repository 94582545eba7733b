#include "bench/check/cp_check.hpp"

#include "bench/check/cp_sums.hpp"
#include "bench/check/harness.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"

namespace spbench::als {
namespace {

/// In the iteration's longest sums: a slice of the last mode, and a block of a Gram matrix.
double most_terms(const Factors& factors) {
  const CooTensor& tensor = factors.tensor;
  const Buffer<Index> slices = tensor.slice_sizes(tensor.order - 1);
  const Index longest = factors.processes().sum(slices.empty() ? 0 : std::ranges::max(slices));
  return static_cast<double>(longest + tensor.order * rows_in_block(factors.problem));
}

/// Each update minimises the residual, so only rounding can make it grow. A fit comes from a
/// difference of squares, and so has the root of their error.
std::optional<std::string> find_fall(const CpAls& als, double terms) {
  const Problem& problem = als.factors.problem;
  const std::size_t order = als.factors.tensor.order;
  const double roundings = terms + static_cast<double>(4 * order * order * problem.k);
  const double noise = 4 * std::sqrt(roundings * epsilon_of(problem.dtype));
  const std::vector<Iterate>& history = als.history();
  for (std::size_t i = 1; i < history.size(); ++i) {
    const double weight = std::max(history[i - 1].weight, history[i].weight);
    if (history[i - 1].fit - history[i].fit > noise * (1 + weight / std::sqrt(als.tensor_square))) {
      return fmt::format("the fit fell from {} to {} in iteration {}", history[i - 1].fit,
                         history[i].fit, i + 1);
    }
  }
  return std::nullopt;
}

}  // namespace

CheckedFit check_fit(const CpAls& als) {
  Factors& factors = als.factors;
  const Processes& processes = factors.processes();
  std::vector<Gram> grams;
  for (const std::size_t mode : factors.tensor.all_modes())
    factors.exchange.add_up(grams.emplace_back(plain_gram(factors.owned(mode), factors.problem)));
  const InnerProduct own =
      plain_inner_product(factors.tensor, factors.local(), als.weights(), factors.problem);
  const double fit =
      fit_of(als.tensor_square, model_square(grams, als.weights()), processes.sum(own.sum));

  const Iterate claimed = als.history().back();
  const double terms = most_terms(factors);
  const double bound =
      4 * terms * epsilon_of(factors.problem.dtype) *
      (1 + (claimed.weight * claimed.weight + processes.sum(own.magnitude)) / als.tensor_square);
  const double error = std::abs(std::pow(1 - claimed.fit, 2) - std::pow(1 - fit, 2)) / bound;
  CheckResult verdict{error < unbounded ? error : unbounded, 0, std::nullopt};
  if (verdict.error > 1) {
    verdict.fault =
        fmt::format("the iteration gave a fit of {}, but its factors have {}", claimed.fit, fit);
  } else if (auto fall = find_fall(als, terms)) {
    verdict = {unbounded, 0, std::move(fall)};
  }
  return {verdict, fit};
}

CheckResult check_last_product(const Factors& factors, std::size_t mode) {
  return check_call(
      mttkrp_primitive(),
      {factors.tree.input, factors.problem, factors.local(), Strictness::rounding, mode},
      {factors.product, {factors.tensor.size(mode), factors.problem.k}});
}

void blaming_the_kernel(const Factors& factors, const std::function<void()>& iterations) {
  try {
    iterations();
  } catch (const FactorOverflow& overflow) {
    if (const auto fault = check_last_product(factors, overflow.mode).fault)
      throw KernelError(fmt::format("in iteration {}, {}", overflow.iteration, *fault));
    // Another process's kernel may be at fault.
    factors.processes().wait_for_all();
    throw;
  }
}

}  // namespace spbench::als
