#include "algorithms/cp/als.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "algorithms/start.hpp"
#include "base/index.hpp"
#include "base/lists.hpp"
#include "base/system/memory.hpp"

namespace spbench::als {
namespace {

void multiply_each(std::vector<double>& numbers, const std::vector<double>& scales) {
  std::ranges::transform(numbers, scales, numbers.begin(), std::multiplies());
}

}  // namespace

CpAls::CpAls(Factors& own_factors, MethodOptions own_options)
    : Decomposition(own_factors, own_options), dense_(make_factor_update(factors.problem)) {}

double CpAls::sweep(const StepObserver& end_step) {
  for (std::size_t mode = 0; mode < factors.tensor.order; ++mode) {
    const std::span<const std::byte> product = factors.multiply(mode);
    end_step(Step::mttkrp);
    update(mode, product, end_step);
    end_step(Step::update);
  }
  const std::vector<double> norms = model_weights();
  norm_history_.push_back(std::accumulate(norms.begin(), norms.end(), 0.0));
  const double reached = fit();
  end_step(Step::fit);
  return reached;
}

void CpAls::update(std::size_t mode, std::span<const std::byte> product,
                   const StepObserver& end_step) {
  const Index k = factors.problem.k;
  const Gram others = product_of(grams_, mode);
  Inverse inverse = options.is_non_negative ? Inverse{} : invert(others, k, factors.problem.dtype);
  end_step(Step::invert);

  if (options.is_non_negative && history().empty() && mode == 0) scale_to_tensor(product);
  const bool rescales = history().empty() || options.is_non_negative;
  const bool is_last_mode = mode + 1 == factors.tensor.order;
  const std::vector<double> earlier_weights = weights_;
  if (rescales)
    weights_.assign(k,
                    power_of_two_near(factors.processes().max(dense_->largest_magnitude(product))));
  if (options.is_non_negative) {
    grams_[mode] = dense_->descend(product, {others, earlier_weights, weights_},
                                   factors.owned(mode), is_last_mode);
  } else {
    for (Index i = 0; i < k * k; ++i) inverse.last[i] /= weights_[i % k];
    grams_[mode] = dense_->solve(product, inverse, factors.owned(mode), is_last_mode);
  }
  own_inner_product_ = dense_->inner_product(weights_);
  factors.exchange.add_up(grams_[mode]);
  if (!is_finite(grams_[mode])) report_overflow(mode);
  if (options.is_non_negative) revive_columns(mode);
  if (rescales) multiply_each(weights_, dense_->normalize(factors.owned(mode), grams_[mode]));
  factors.share(mode);
}

// A column of zeros would end its component for good. Ones with a weight of 0 are the same model,
// from which the next mode can find a use for it.
void CpAls::revive_columns(std::size_t mode) {
  const std::vector<double> norms = column_norms(mode);
  if (!contains(norms, 0.0)) return;
  Bytes& factor = factors.owned(mode);
  for (Index c = 0; c < norms.size(); ++c) {
    if (norms[c] > 0) continue;
    weights_[c] = 0;
    with_real(factors.problem.dtype, [&]<class T>(T) {
      for (Index i = c; i < factor.size() / sizeof(T); i += norms.size()) factor.as<T>()[i] = 1;
    });
  }
  grams_[mode] = dense_->gram_of(factor);
  factors.exchange.add_up(grams_[mode]);
}

// HALS moves on from the start, and would answer one that is far too large by dropping most of its
// components. So the start first gets the scale that fits best.
void CpAls::scale_to_tensor(std::span<const std::byte> first_product) {
  const double largest = power_of_two_near(std::ranges::max(weights_));
  for (double& weight : weights_) weight /= largest;
  double inner_product = with_real(factors.problem.dtype, [&]<class T>(T) {
    const T* factor = factors.owned(0).as<T>();
    const T* product = reinterpret_cast<const T*>(first_product.data());
    double sum = 0;
    for (Index first = 0; first < first_product.size() / sizeof(T); first += weights_.size()) {
      for (Index c = 0; c < weights_.size(); ++c)
        sum += weights_[c] * factor[first + c] * product[first + c];
    }
    return sum;
  });
  factors.exchange.add_up({&inner_product, 1});
  const double scale = inner_product > 0 ? inner_product / model_square(grams_, weights_) : 0;
  for (double& weight : weights_) weight *= scale;
}

double CpAls::fit() {
  double inner_product = own_inner_product_;
  factors.exchange.add_up({&inner_product, 1});
  return fit_of(tensor_square, model_square(grams_, weights_), inner_product);
}

void CpAls::take_start(const OperandSource& source, const Team& team) {
  if (options.is_non_negative) return scale_start(NonNegativeStart(source), team);
  scale_start(source, team);
}

void CpAls::scale_start(const OperandSource& source, const Team& team) {
  const Index k = factors.problem.k;
  starting_grams_.clear();
  starting_weights_ = starting_weights(source, k);
  for (const std::size_t mode : factors.tensor.all_modes()) {
    Bytes& factor = factors.owned(mode);
    write_start(source, factors, mode, team);
    const std::vector<double> magnitudes(
        k, power_of_two_near(factors.processes().max(dense_->largest_magnitude(factor.span()))));
    dense_->divide_columns(factor, magnitudes);
    Gram& gram = starting_grams_.emplace_back(k * k, 0);
    const auto add_rows = [&](Bytes& rows) {
      dense_->divide_columns(rows, magnitudes);
      std::ranges::transform(gram, dense_->gram_of(rows), gram.begin(), std::plus());
    };
    if (!take_unstored_start(source, factors, mode, team, add_rows)) gram = dense_->gram_of(factor);
    factors.exchange.add_up(gram);
    if (!is_finite(gram)) throw FactorOverflow(factors.problem.dtype, mode, 0);
    multiply_each(starting_weights_, magnitudes);
    multiply_each(starting_weights_, dense_->normalize(factor, gram));
  }
}

void CpAls::reset() {
  grams_ = starting_grams_;
  weights_ = starting_weights_;
  norm_history_.clear();
}

std::vector<double> CpAls::column_norms(std::size_t mode) const {
  std::vector<double> norms;
  for (Index c = 0; c < weights_.size(); ++c)
    norms.push_back(std::sqrt(grams_[mode][c * weights_.size() + c]));
  return norms;
}

std::vector<double> CpAls::model_weights() const {
  std::vector<double> products = weights_;
  for (std::size_t mode = 0; mode < grams_.size(); ++mode)
    multiply_each(products, column_norms(mode));
  return products;
}

CaseResult CpAls::model() const {
  std::vector<std::vector<double>> norms;
  for (std::size_t mode = 0; mode < grams_.size(); ++mode) norms.push_back(column_norms(mode));
  return sorted_model(factors, model_weights(), norms);
}

}  // namespace spbench::als
