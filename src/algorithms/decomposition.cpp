#include "algorithms/decomposition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "base/index.hpp"
#include "base/interruption.hpp"
#include "base/system/parallel.hpp"
#include "data/tensor/packed_array.hpp"

namespace spbench {

void refuse_to_decompose(std::string_view name, const Matrix& matrix) {
  if (const auto value = find_value(matrix.values, [](double v) { return !std::isfinite(v); }))
    throw Unsupported(
        fmt::format("{} cannot fit the value {}{}", name, *value, advice_on_values()));
  Blas::instance().require_threads(1);
}

double square_of(const CooTensor& tensor, Dtype dtype, const Processes& processes) {
  const Buffer<double>& values = tensor.values;
  const bool rounds = dtype == Dtype::f32;
  std::vector<double> sums(divide_up(values.size(), batch_size));
  parallel_ranges(values.size(), batch_size, [&](Range batch) {
    double sum = 0;
    for (const double value : std::span(values).subspan(batch.begin, batch.size()))
      sum += std::pow(rounds ? static_cast<float>(value) : value, 2);
    sums[batch.begin / batch_size] = sum;
  });
  const double square =
      processes.sum(static_cast<double>(std::accumulate(sums.begin(), sums.end(), 0.0L)));
  if (std::isnormal(square)) return square;
  throw Unsupported(fmt::format(
      "the values' squares add up to {}, so the fit of a decomposition is undefined", square));
}

double Decomposition::bytes_needed(const SparseInput& input, const Problem& problem) {
  const CooTensor& tensor = *input.tensor;
  auto bytes = static_cast<double>(Factors::product_bytes(tensor, problem));
  for (const std::size_t mode : tensor.all_modes())
    bytes += 2 * static_cast<double>(tensor.size(mode)) *
             static_cast<double>(problem.factor_row_bytes(mode));
  return bytes;
}

Decomposition::Decomposition(Factors& own_factors, MethodOptions own_options)
    : factors(own_factors),
      options(own_options),
      tensor_square(square_of(factors.tensor, factors.problem.dtype, factors.processes())) {}

void Decomposition::start_from(const OperandSource& source, const Team& team) {
  has_begun_ = false;
  start_.clear();
  take_start(source, team);
  for (const std::size_t mode : factors.tensor.all_modes()) start_.push_back(factors.owned(mode));
}

void Decomposition::run() {
  for (restart(); !is_finished();) iterate();
}

void Decomposition::restart() {
  for (const std::size_t mode : factors.tensor.all_modes()) {
    std::ranges::copy(start_[mode].span(), factors.owned(mode).as<std::byte>());
    factors.share(mode);
  }
  history_.clear();
  reset();
  has_begun_ = true;
}

void Decomposition::iterate(const StepObserver& end_step) {
  stop_if_asked();
  history_.push_back(sweep(end_step));
}

bool Decomposition::is_finished() const {
  return !has_begun_ || history_.size() == static_cast<std::size_t>(options.iterations) ||
         has_converged();
}

bool Decomposition::has_converged() const {
  const std::size_t done = history_.size();
  return done > 1 && std::abs(history_[done - 1] - history_[done - 2]) < options.tolerance;
}

}  // namespace spbench
