#include "algorithms/cp_apr/cp_apr.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "algorithms/cp_apr/likelihood.hpp"
#include "algorithms/cp_apr/rows.hpp"
#include "algorithms/factors.hpp"
#include "algorithms/start.hpp"
#include "base/index.hpp"
#include "base/interruption.hpp"
#include "base/unsupported.hpp"
#include "data/tensor/packed_array.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench::apr {
namespace {

// A multiplicative update cannot leave 0. So an element below `near_zero` whose Phi is not 0 is
// lifted by `kappa`.
constexpr double kappa = 0.01;
constexpr double near_zero = 1e-10;

template <class T>
T element_at(const std::byte* elements, Index position) {
  return reinterpret_cast<const T*>(elements)[position];
}

}  // namespace

double CpApr::sweep(const StepObserver& end_step) {
  is_stationary_ = true;
  for (std::size_t mode = 0; mode < factors.tensor.order; ++mode) {
    move_weights_into(mode);
    const std::byte* phi = nullptr;
    for (int inner = 0; inner < options.inner_iterations; ++inner) {
      stop_if_asked();
      factors.share(mode);
      end_step(Step::update);
      phi = factors.multiply(mode).data();
      end_step(Step::phi);
      if (options.tolerance > 0 && kkt_violation(mode, phi) < options.tolerance) break;
      is_stationary_ = false;
      multiply_by(mode, phi);
    }
    move_weights_out_of(mode, phi);
    factors.share(mode);
    end_step(Step::update);
  }
  const double reached = log_likelihood(factors, weights_);
  end_step(Step::likelihood);
  return reached;
}

void CpApr::move_weights_into(std::size_t mode) {
  for_each_element(factors.owned(mode), factors.problem,
                   [may_grow = may_grow_[mode].data(), weights = weights_.data()]<class T>(
                       T& element, Index position, Index c) {
                     const bool is_lifted = (may_grow[position] != 0) & (element < near_zero);
                     element = static_cast<T>((element + (is_lifted ? kappa : 0)) * weights[c]);
                   });
}

double CpApr::kkt_violation(std::size_t mode, const std::byte* phi) {
  std::vector<double> worst(factors.problem.parts());
  share_rows(factors.owned(mode), factors.problem,
             [&]<class T>(Index part, const T* elements, Range own) {
               T most = 0;
               for (Index i = own.begin; i < own.end; ++i)
                 most = std::max(most, std::abs(std::min(elements[i], 1 - element_at<T>(phi, i))));
               worst[part] = most;
             });
  return factors.processes().max(std::ranges::max(worst));
}

void CpApr::multiply_by(std::size_t mode, const std::byte* phi) {
  share_rows(factors.owned(mode), factors.problem,
             [phi]<class T>(Index /*part*/, T* elements, Range own) {
               for (Index i = own.begin; i < own.end; ++i) elements[i] *= element_at<T>(phi, i);
             });
}

void CpApr::move_weights_out_of(std::size_t mode, const std::byte* phi) {
  Bytes& factor = factors.owned(mode);
  share_rows(factor, factors.problem,
             [phi, may_grow = may_grow_[mode].data()]<class T>(Index /*part*/, T* /*elements*/,
                                                               Range own) {
               for (Index i = own.begin; i < own.end; ++i)
                 may_grow[i] = element_at<T>(phi, i) > 0 ? 1 : 0;
             });
  std::ranges::fill(weights_, 0);
  add_column_sums(factor, factors.problem, weights_);
  factors.exchange.add_up(weights_);
  if (!std::isfinite(std::accumulate(weights_.begin(), weights_.end(), 0.0))) report_overflow(mode);
  divide_by_sums(factor, factors.problem, weights_);
}

void CpApr::take_start(const OperandSource& source, const Team& team) {
  const Problem& problem = factors.problem;
  const NonNegativeStart start(source);
  starting_weights_ = starting_weights(start, problem.k);
  may_grow_.clear();
  for (const std::size_t mode : factors.tensor.all_modes()) {
    Bytes& factor = factors.owned(mode);
    write_start(start, factors, mode, team);
    std::vector<double> sums(problem.k);
    const auto add_rows = [&](Bytes& rows) { add_column_sums(rows, problem, sums); };
    if (!take_unstored_start(start, factors, mode, team, add_rows)) add_rows(factor);
    factors.exchange.add_up(sums);
    divide_by_sums(factor, problem, sums);
    std::ranges::transform(starting_weights_, sums, starting_weights_.begin(), std::multiplies());
    may_grow_.emplace_back(factor.size() / problem.element_bytes());
  }
}

void CpApr::reset() {
  weights_ = starting_weights_;
  for (Buffer<char>& marks : may_grow_) std::ranges::fill(marks, 0);
  is_stationary_ = false;
}

void CpApr::refuse_unfit(const Matrix& matrix) {
  if (const auto value = find_value(matrix.values, [](double v) { return v < 0; })) {
    throw Unsupported(fmt::format("cp-apr models counts, so it cannot fit the negative value {}{}",
                                  *value, advice_on_values()));
  }
}

CaseResult CpApr::model() const {
  return sorted_model(factors, weights_,
                      {factors.tensor.order, std::vector<double>(weights_.size(), 1)});
}

}  // namespace spbench::apr
