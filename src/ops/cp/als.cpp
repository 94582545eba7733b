#include "ops/cp/als.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/choices.hpp"
#include "base/interruption.hpp"
#include "base/stopwatch.hpp"
#include "tensor/axes.hpp"

namespace spbench::als {
namespace {

/// 1 for a number that has none.
double power_of_two_near(double number) {
  return std::isnormal(number) ? std::ldexp(1.0, std::ilogb(number)) : 1;
}

bool is_finite(const Gram& gram) {
  return std::ranges::all_of(gram, [](double element) { return std::isfinite(element); });
}

}  // namespace

Als::Als(const CaseContext& context)
    : TensorWorkload(context),
      k_(context.problem.k),
      update_(make_factor_update(context.problem)) {}

void Als::write_operands(const OperandSource& source, const Team& team) {
  if (tensor_square_ == 0) measure_tensor();
  write_factors(source, team);
  start_factors_.clear();
  start_grams_.clear();
  for (const std::size_t mode : tensor().all_modes()) {
    start_grams_.push_back(starting_gram(mode, source, team));
    normalize(mode, start_grams_.back());
    start_factors_.push_back(owned_factor(mode));
  }
  is_finished_ = true;
}

void Als::restart() {
  const double timed = exchange_ms();
  for (const std::size_t mode : tensor().all_modes()) {
    std::ranges::copy(start_factors_[mode].span(), owned_factor(mode).as<std::byte>());
    share_factor(mode);
  }
  set_exchange_ms(timed);
  grams_ = start_grams_;
  iterations_done_ = 0;
  is_finished_ = false;
}

void Als::iterate(StepTimes& times) {
  stop_if_asked();
  const Stopwatch time;
  double elapsed = 0;
  const auto end_step = [&](Step step) {
    const double earlier = std::exchange(elapsed, time.elapsed_ms());
    times[step] += elapsed - earlier;
  };
  Buffer<double> inner_product{0};
  for (std::size_t mode = 0; mode < tensor().order; ++mode) {
    multiply(mode);
    end_step(mttkrp_step);
    Gram inverse = invert(product_of(grams_, mode), k_, epsilon());
    end_step(invert_step);
    inner_product.front() = update(mode, std::move(inverse));
    end_step(update_step);
  }
  sum_over_ranks(inner_product);
  const double earlier_fit = fit_;
  fit_ = fit_of(tensor_square_, model_square(grams_, weights_), inner_product.front());
  const RunOptions& options = context().options;
  ++iterations_done_;
  is_finished_ = iterations_done_ == options.iterations ||
                 (iterations_done_ > 1 && std::abs(fit_ - earlier_fit) < options.tolerance);
  end_step(fit_step);
}

void Als::sum_over_ranks(Buffer<double>& numbers) {
  communicate([&] { ranks().sum_each_unchecked(numbers); });
}

void Als::measure_tensor() {
  long double own = 0;
  const bool rounds = problem().dtype == Dtype::f32;
  for (const double value : tensor().values)
    own += std::pow(rounds ? static_cast<float>(value) : value, 2);
  tensor_square_ = ranks().sum(static_cast<double>(own));
  if (std::isnormal(tensor_square_)) return;
  throw Unsupported(
      fmt::format("the values' squares add up to {}, so the fit of a decomposition is undefined",
                  tensor_square_));
}

/// A power of two near the largest of every rank's elements.
double Als::magnitude_of(std::span<const std::byte> matrix) const {
  return power_of_two_near(ranks().max(update_->largest_magnitude(matrix)));
}

/// Brings each column's norm near 1, and returns what it has divided them by.
std::vector<double> Als::normalize(std::size_t mode, Gram& gram) const {
  std::vector<double> norms;
  for (Index c = 0; c < k_; ++c) norms.push_back(power_of_two_near(std::sqrt(gram[c * k_ + c])));
  for (Index i = 0; i < k_; ++i) {
    for (Index j = 0; j < k_; ++j) gram[i * k_ + j] /= norms[i] * norms[j];
  }
  update_->divide_columns(owned_factor(mode), norms);
  return norms;
}

/// The starting rows of empty slices count too, unless the mode is one that is compacted.
Gram Als::starting_gram(std::size_t mode, const OperandSource& source, const Team& team) {
  const std::vector<double> magnitudes(k_, magnitude_of(owned_factor(mode).span()));
  update_->divide_columns(owned_factor(mode), magnitudes);
  const Axis all = tensor().modes[mode].uncompacted();
  Gram gram(k_ * k_, 0);
  if (ranks().sum(owned_rows(mode).count) == all.count ||
      is_compacted(all, ranks().sum(tensor().nnz()), context().options.flatten.compaction)) {
    gram = update_->gram_of(owned_factor(mode));
  } else if (all.count > UINT32_MAX) {
    throw Unsupported(
        fmt::format("mode {} is too long for a factor matrix; leave out '--compact never'",
                    problem().mode_number(mode)));
  } else {
    const auto add_rows = [&](Range range) {
      Buffer<Index> ids(range.size());
      std::iota(ids.begin(), ids.end(), range.begin);
      Bytes rows(range.size() * problem().row_bytes());
      source.write({all.select(ids), k_}, mode, problem().dtype, team, rows);
      update_->divide_columns(rows, magnitudes);
      const Gram part = update_->gram_of(rows);
      for (Index i = 0; i < gram.size(); ++i) gram[i] += part[i];
    };
    for_each_batch(share(all.count, ranks().part(), ranks().parts()), add_rows, piece_size);
  }
  sum_over_ranks(gram);
  if (!is_finite(gram)) refuse_overflow();
  return gram;
}

/// For the last mode, it returns this rank's part of the inner product of tensor and model.
double Als::update(std::size_t mode, Gram inverse) {
  const bool is_first_iteration = iterations_done_ == 0;
  if (is_first_iteration) weights_.assign(k_, magnitude_of(owned_product(mode)));
  for (Index i = 0; i < inverse.size(); ++i) inverse[i] /= weights_[i % k_];
  grams_[mode] =
      update_->solve(owned_product(mode), inverse, owned_factor(mode), mode + 1 == tensor().order);
  const double inner_product = update_->inner_product(weights_);
  sum_over_ranks(grams_[mode]);
  if (!is_finite(grams_[mode])) blame_kernel_or_overflow(mode);
  if (is_first_iteration)
    std::ranges::transform(weights_, normalize(mode, grams_[mode]), weights_.begin(),
                           std::multiplies());
  share_factor(mode);
  return inner_product;
}

/// The product's own inputs are still as the kernel saw them.
void Als::blame_kernel_or_overflow(std::size_t mode) {
  if (const auto fault = check_product(mode, Strictness::rounding).fault)
    throw KernelError(fmt::format("in iteration {}, {}", iterations_done_ + 1, *fault));
  ranks().wait_for_all();
  refuse_overflow();
}

void Als::refuse_overflow() const {
  throw Unsupported(fmt::format("the factors overflow {}", name_of(problem().dtype)));
}

}  // namespace spbench::als
