#include "bench/check/rival_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "algorithms/cp/als.hpp"
#include "algorithms/cp/gram.hpp"
#include "algorithms/cp_apr/cp_apr.hpp"
#include "algorithms/decomposition.hpp"
#include "algorithms/factors.hpp"
#include "base/index.hpp"
#include "base/system/team.hpp"
#include "bench/check/cp_sums.hpp"
#include "bench/check/tucker_check.hpp"
#include "data/dense/operand.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/format.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/primitives/poisson/poisson.hpp"
#include "kernels/primitives/ttmc/ttmc.hpp"
#include "kernels/registry.hpp"
#include "spbench/options.hpp"

namespace spbench {
namespace {

/// A fit is the root of a difference of squares, so near 1 it has few digits.
constexpr double fit_noise = 1e-5;

class GivenFactors : public OperandSource {
 public:
  explicit GivenFactors(const std::vector<const Bytes*>& factors) : factors_(factors) {}

  void write(const OperandSlot& /*slot*/, Index number, Dtype /*dtype*/, const Team& /*team*/,
             Bytes& target) const override {
    std::ranges::copy(factors_[number]->span(), target.as<std::byte>());
  }

 private:
  const std::vector<const Bytes*>& factors_;
};

std::optional<std::string> find_impossible_fit(const OwnTiming& report) {
  const double slack = report.fit_precision + 10 * fit_noise;
  // No update leaves a larger residual than a model of zeros does.
  double earlier = 0;
  for (std::size_t i = 0; i < report.fits.size(); earlier = report.fits[i++]) {
    const double fit = report.fits[i];
    if (fit >= earlier - slack && fit <= 1 + slack) continue;
    return i > 0 && fit < earlier
               ? fmt::format("its fit fell from {} to {} in iteration {}", earlier, fit, i + 1)
               : fmt::format("it reports a fit of {} in iteration {}", fit, i + 1);
  }
  return std::nullopt;
}

/// The last fit that it reports must be `fit`, which is that of its factors.
RivalVerdict compare_fits(const OwnTiming& report, double fit, double slack) {
  if (!(fit >= -slack)) return {fmt::format("its factors have a fit of {}", fit)};
  if (report.fits.empty()) return {.fit = fit};
  if (std::abs(report.fits.back() - fit) > slack)
    return {
        fmt::format("it reports a fit of {}, but its factors have {}", report.fits.back(), fit)};
  return {.fit = fit, .proof = RivalVerdict::Proof::last_fit};
}

double square_for(const KernelParts& rival) {
  return square_of(*rival.input.tensor, rival.problem().dtype, Processes::alone());
}

RivalVerdict check_tucker_model(const OwnTiming& report, const KernelParts& rival,
                                const std::vector<const Bytes*>& factors) {
  const Problem& problem = rival.problem();
  for (std::size_t mode = 0; mode < factors.size(); ++mode) {
    const Index rank = problem.factor_width(mode);
    const double distance =
        distance_from_identity(als::plain_gram(*factors[mode], rank, problem.dtype), rank,
                               std::min(rank, rival.input.tensor->used_slices[mode]));
    if (distance > 10 * fit_noise)
      return {fmt::format("its factor of mode {} is {} from being orthonormal",
                          problem.mode_number(mode), distance)};
  }
  const double fit = ExpectedCore(rival.input, problem, factors).fit(square_for(rival));
  return compare_fits(report, fit, report.fit_precision + fit_noise / std::max(1 - fit, 0.01));
}

/// Its fit, and the sum of its components' norms over the tensor's.
std::pair<double, double> measure_cp_model(const OwnTiming& report, const KernelParts& rival,
                                           const std::vector<const Bytes*>& factors) {
  const CooTensor& tensor = *rival.input.tensor;
  const Problem& problem = rival.problem();
  std::vector<als::Gram> grams;
  for (const Bytes* factor : factors)
    grams.push_back(als::plain_gram(*factor, problem.k, problem.dtype));
  const double square = square_for(rival);
  const double fit =
      als::fit_of(square, als::model_square(grams, report.weights),
                  als::plain_inner_product(tensor, factors, report.weights, problem).sum);

  const als::Gram squares = als::product_of(grams);
  double norms = 0;
  for (Index c = 0; c < problem.k; ++c)
    norms += std::abs(report.weights[c]) * std::sqrt(squares[c * problem.k + c]);
  return {std::isfinite(norms) ? fit : NAN, norms / std::sqrt(square)};
}

RivalVerdict check_cp_model(const OwnTiming& report, const KernelParts& rival,
                            const std::vector<const Bytes*>& factors) {
  const auto [fit, norms] = measure_cp_model(report, rival, factors);
  // A file has about seven digits of each number, and large components may cancel.
  return compare_fits(report, fit, report.fit_precision + fit_noise * (1 + norms / 10));
}

RivalVerdict compare_likelihoods(double claimed, double likelihood, const char* source) {
  if (std::abs(claimed - likelihood) <= fit_noise * std::abs(likelihood)) return {};
  return {fmt::format("it reports a log-likelihood of {}, but {} {}", claimed, source, likelihood)};
}

RivalVerdict check_poisson_model(const OwnTiming& report, const KernelParts& rival,
                                 const std::vector<const Bytes*>& factors) {
  std::vector<double> components = report.weights;
  for (const Bytes* factor : factors)
    std::ranges::transform(components, als::plain_column_sums(*factor, rival.problem()),
                           components.begin(), std::multiplies());
  const double likelihood =
      als::plain_logarithms(*rival.input.tensor, factors, report.weights, rival.problem()).sum -
      std::reduce(components.begin(), components.end());
  RivalVerdict verdict = compare_likelihoods(report.log_likelihood.value_or(likelihood), likelihood,
                                             "its factors have");
  verdict.fit = measure_cp_model(report, rival, factors).first;
  verdict.log_likelihood = likelihood;
  if (report.log_likelihood) verdict.proof = RivalVerdict::Proof::last_fit;
  return verdict;
}

/// The objectives of our own iterations from the rival's start, with the plain loop.
template <class Method>
std::vector<double> repeat(const KernelParts& rival, const std::vector<const Bytes*>& start,
                           MethodOptions options, const Compiler& compiler) {
  Problem problem = rival.problem();
  problem.threads = 1;
  problem.mode_compaction = Compaction::always;  // The rival has seen no other rows.
  const Team team(1, Binding::none);
  const Variant& plain = *find_variant("reference", cpu_kernels(SparseKind::tensor)).variant;
  DimensionTree tree(
      prepare_kernel(plan_kernel(plain, rival.primitive(), rival.input, problem, team), compiler));
  FactorExchange alone(*rival.input.tensor, problem);
  Factors factors(tree, alone);
  Method method(factors, options);
  method.start_from(GivenFactors(start), team);
  method.run();
  return method.history();
}

// Only the first few are repeated, since differences in rounding may grow over many.
RivalVerdict repeat_iterations(const OwnTiming& report, const KernelParts& rival,
                               const std::vector<const Bytes*>& start, const Compiler& compiler) {
  const std::vector<double> fits = repeat<als::CpAls>(
      rival, start, {static_cast<int>(std::min<std::size_t>(report.fits.size(), 3))}, compiler);
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const double fit = fits[i];
    if (std::abs(report.fits[i] - fit) <= report.fit_precision + fit_noise) continue;
    return {fmt::format("it reports a fit of {} in iteration {}, and from its start that is {}",
                        report.fits[i], i + 1, fit)};
  }
  return {.fit = report.fits.back(), .proof = RivalVerdict::Proof::every_product};
}

RivalVerdict check_poisson_rival(const OwnTiming& report, const KernelParts& rival,
                                 const std::vector<const Bytes*>& factors,
                                 const Compiler& compiler) {
  if (!report.weights.empty()) return check_poisson_model(report, rival, factors);
  if (!report.has_factors || !report.first_log_likelihood)
    return {.log_likelihood = report.log_likelihood};
  const double first =
      repeat<apr::CpApr>(rival, factors, {.inner_iterations = 2}, compiler).front();
  RivalVerdict verdict =
      compare_likelihoods(*report.first_log_likelihood, first, "its start gives");
  verdict.log_likelihood = report.log_likelihood;
  verdict.proof = RivalVerdict::Proof::every_product;
  return verdict;
}

}  // namespace

RivalVerdict check_rival(const OwnTiming& report, const KernelParts& rival,
                         const std::vector<const Bytes*>& factors, const Compiler& compiler) {
  if (&rival.primitive() == &poisson_primitive())
    return check_poisson_rival(report, rival, factors, compiler);
  const bool is_tucker = &rival.primitive() == &ttmc_primitive();
  if (auto fault = find_impossible_fit(report)) return {std::move(fault)};
  if (!report.weights.empty())
    return (is_tucker ? check_tucker_model : check_cp_model)(report, rival, factors);
  if (report.fits.empty()) return {};
  if (!report.has_factors || is_tucker) return {.fit = report.fits.back()};
  return repeat_iterations(report, rival, factors, compiler);
}

}  // namespace spbench
