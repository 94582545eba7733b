#include "bench/check/rival_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "algorithms/cp/als.hpp"
#include "algorithms/cp/gram.hpp"
#include "algorithms/factors.hpp"
#include "base/index.hpp"
#include "base/system/team.hpp"
#include "bench/check/cp_sums.hpp"
#include "data/dense/operand.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/format.hpp"
#include "kernels/formats/problem.hpp"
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

RivalVerdict check_model(const OwnTiming& report, const KernelParts& rival,
                         const std::vector<const Bytes*>& factors) {
  const CooTensor& tensor = *rival.input.tensor;
  const Problem& problem = rival.problem();
  std::vector<als::Gram> grams;
  for (const Bytes* factor : factors) grams.push_back(als::plain_gram(*factor, problem));
  const double square =
      std::inner_product(tensor.values.begin(), tensor.values.end(), tensor.values.begin(), 0.0);
  const double fit =
      als::fit_of(square, als::model_square(grams, report.weights),
                  als::plain_inner_product(tensor, factors, report.weights, problem).sum);
  // A file has about seven digits of each number, and large components may cancel.
  const als::Gram squares = als::product_of(grams);
  double norms = 0;
  for (Index c = 0; c < problem.k; ++c)
    norms += std::abs(report.weights[c]) * std::sqrt(squares[c * problem.k + c]);
  const double slack = report.fit_precision + fit_noise * (1 + norms / std::sqrt(square) / 10);

  if (!std::isfinite(norms) || !(fit >= -slack))
    return {fmt::format("its factors have a fit of {}", std::isfinite(norms) ? fit : NAN)};
  if (report.fits.empty()) return {.fit = fit};
  if (std::abs(report.fits.back() - fit) > slack)
    return {
        fmt::format("it reports a fit of {}, but its factors have {}", report.fits.back(), fit)};
  return {.fit = fit, .proof = RivalVerdict::Proof::last_fit};
}

// Only the first few are repeated, since differences in rounding may grow over many.
RivalVerdict repeat_iterations(const OwnTiming& report, const KernelParts& rival,
                               const std::vector<const Bytes*>& start, const Compiler& compiler) {
  Problem problem = rival.problem();
  problem.threads = 1;
  problem.mode_compaction = Compaction::always;  // The rival has seen no other rows.
  const Team team(1, Binding::none);
  const Variant& plain = *find_variant("reference", cpu_kernels(SparseKind::tensor)).variant;
  const auto kernel =
      prepare_kernel(plan_kernel(plain, rival.primitive(), rival.input, problem, team), compiler);
  DimensionTree tree(kernel);
  FactorExchange alone(*rival.input.tensor, problem);
  Factors factors(tree, alone);
  als::CpAls als(factors, {static_cast<int>(std::min<std::size_t>(report.fits.size(), 3)), 0});
  als.start_from(GivenFactors(start), team);
  als.run();
  for (std::size_t i = 0; i < als.history().size(); ++i) {
    const double fit = als.history()[i].fit;
    if (std::abs(report.fits[i] - fit) <= report.fit_precision + fit_noise) continue;
    return {fmt::format("it reports a fit of {} in iteration {}, and from its start that is {}",
                        report.fits[i], i + 1, fit)};
  }
  return {.fit = report.fits.back(), .proof = RivalVerdict::Proof::every_product};
}

}  // namespace

RivalVerdict check_rival(const OwnTiming& report, const KernelParts& rival,
                         const std::vector<const Bytes*>& factors, const Compiler& compiler) {
  if (auto fault = find_impossible_fit(report)) return {std::move(fault)};
  if (!report.weights.empty()) return check_model(report, rival, factors);
  if (report.fits.empty()) return {};
  if (!report.has_factors) return {.fit = report.fits.back()};
  return repeat_iterations(report, rival, factors, compiler);
}

}  // namespace spbench
