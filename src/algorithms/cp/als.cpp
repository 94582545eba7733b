#include "algorithms/cp/als.hpp"

#include "base/interruption.hpp"
#include "base/system/parallel.hpp"

namespace spbench::als {
namespace {

double square_of(const Factors& factors) {
  const Buffer<double>& values = factors.tensor.values;
  const bool rounds = factors.problem.dtype == Dtype::f32;
  std::vector<double> sums(divide_up(values.size(), batch_size));
  parallel_ranges(values.size(), batch_size, [&](Range batch) {
    double sum = 0;
    for (const double value : std::span(values).subspan(batch.begin, batch.size()))
      sum += std::pow(rounds ? static_cast<float>(value) : value, 2);
    sums[batch.begin / batch_size] = sum;
  });
  const double square =
      factors.processes().sum(static_cast<double>(std::accumulate(sums.begin(), sums.end(), 0.0L)));
  if (std::isnormal(square)) return square;
  throw Unsupported(fmt::format(
      "the values' squares add up to {}, so the fit of a decomposition is undefined", square));
}

}  // namespace

void refuse_unfit(const Matrix& matrix) {
  if (const auto value = find_value(matrix.values, [](double v) { return !std::isfinite(v); }))
    throw Unsupported(fmt::format("cp cannot fit the value {}{}", *value, advice_on_values()));
  Blas::instance().require_threads(1);
}

double CpAls::bytes_needed(const SparseInput& input, const Problem& problem) {
  const CooTensor& tensor = *input.tensor;
  Index rows = tensor.size(tensor.modes_shortest_first().back());
  for (const Axis& mode : tensor.modes) rows += 2 * mode.count;
  return static_cast<double>(rows) * static_cast<double>(problem.row_bytes());
}

CpAls::CpAls(Factors& own_factors, Stopping stopping)
    : factors(own_factors),
      tensor_square(square_of(factors)),
      stopping_(stopping),
      dense_(make_factor_update(factors.problem)) {}

void CpAls::start_from(const OperandSource& source, const Team& team) {
  start_ = make_start(source, factors, *dense_, team);
  grams_.clear();
}

void CpAls::run() {
  for (restart(); !is_finished();) iterate();
}

void CpAls::restart() {
  for (const std::size_t mode : factors.tensor.all_modes()) {
    std::ranges::copy(start_.factors[mode].span(), factors.owned(mode).as<std::byte>());
    factors.share(mode);
  }
  grams_ = start_.grams;
  history_.clear();
}

void CpAls::iterate(const OnStep& on_step) {
  stop_if_asked();
  for (std::size_t mode = 0; mode < factors.tensor.order; ++mode) {
    const std::span<const std::byte> product = factors.mttkrp(mode);
    on_step(Step::mttkrp);
    Inverse inverse = invert(product_of(grams_, mode), factors.problem.k, factors.problem.dtype);
    on_step(Step::invert);
    update(mode, product, std::move(inverse));
    on_step(Step::update);
  }
  const std::vector<double> norms = model_weights();
  history_.push_back({fit(), std::accumulate(norms.begin(), norms.end(), 0.0)});
  on_step(Step::fit);
}

// It is also true before the first `restart`.
bool CpAls::is_finished() const {
  const std::size_t done = history_.size();
  return grams_.empty() || done == static_cast<std::size_t>(stopping_.iterations) ||
         (done > 1 &&
          std::abs(history_[done - 1].fit - history_[done - 2].fit) < stopping_.tolerance);
}

void CpAls::update(std::size_t mode, std::span<const std::byte> product, Inverse inverse) {
  const Index k = factors.problem.k;
  const bool is_first_iteration = history_.empty();
  if (is_first_iteration)
    weights_.assign(k,
                    power_of_two_near(factors.processes().max(dense_->largest_magnitude(product))));
  for (Index i = 0; i < k * k; ++i) inverse.last[i] /= weights_[i % k];

  const bool is_last_mode = mode + 1 == factors.tensor.order;
  grams_[mode] = dense_->solve(product, inverse, factors.owned(mode), is_last_mode);
  own_inner_product_ = dense_->inner_product(weights_);
  factors.exchange.add_up(grams_[mode]);
  if (!is_finite(grams_[mode]))
    throw FactorOverflow(factors.problem.dtype, mode, history_.size() + 1);
  if (is_first_iteration) {
    std::ranges::transform(weights_, dense_->normalize(factors.owned(mode), grams_[mode]),
                           weights_.begin(), std::multiplies());
  }
  factors.share(mode);
}

double CpAls::fit() {
  double inner_product = own_inner_product_;
  factors.exchange.add_up({&inner_product, 1});
  return fit_of(tensor_square, model_square(grams_, weights_), inner_product);
}

double CpAls::column_norm(std::size_t mode, Index column) const {
  return std::sqrt(grams_[mode][column * factors.problem.k + column]);
}

std::vector<double> CpAls::model_weights() const {
  std::vector<double> products = weights_;
  for (std::size_t mode = 0; mode < grams_.size(); ++mode) {
    for (Index c = 0; c < products.size(); ++c) products[c] *= column_norm(mode, c);
  }
  return products;
}

}  // namespace spbench::als
