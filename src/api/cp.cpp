#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "algorithms/cp/normal_form.hpp"
#include "api/array_checks.hpp"
#include "api/choose_kernel.hpp"
#include "api/own_thread.hpp"
#include "api/tensor_data.hpp"
#include "bench/check/cp_check.hpp"
#include "data/dense/ktensor_operands.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "spbench/cp.hpp"

namespace spbench {
namespace {

std::unique_ptr<OperandSource> starting_factors(const Tensor& tensor, const CpOptions& options) {
  if (options.init.empty()) return make_filled_operands(Fill::random, options.seed);
  if (options.init.size() != tensor.order()) {
    throw InputError(fmt::format("init has {} factors, but the tensor has {} modes",
                                 options.init.size(), tensor.order()));
  }
  Ktensor start{tensor.shape(), {}, {}};
  for (const ConstArray& factor : options.init) {
    const std::size_t mode = start.factors.size();
    const std::string name = fmt::format("factor {} of init", mode);
    api::require_array(name, factor, factor.dtype, tensor.shape()[mode], options.rank);
    Numbers numbers;
    load_elements(factor.dtype, factor.data, factor.size, numbers);
    if (numbers.is_complex ||
        !std::ranges::all_of(numbers.values, [](double value) { return std::isfinite(value); }))
      throw InputError(name + " must have finite real numbers");
    start.factors.push_back(std::move(numbers.values));
  }
  start.weights.assign(options.rank, 1);
  return make_ktensor_operands("init", std::move(start));
}

/// The rows of empty slices are 0.
std::vector<double> whole_factor(const EntryView& elements, Index rows, Index rank) {
  std::vector<double> factor(rows * rank);
  Entries batch(2);
  for_each_batch({0, elements.count}, [&](Range range) {
    elements.read(range, batch);
    for (Index i = 0; i < batch.size(); ++i)
      factor[batch.coordinates[0][i] * rank + batch.coordinates[1][i]] = batch.values[i];
  });
  return factor;
}

void require_valid(const Tensor& tensor, const CpOptions& options) {
  api::require_width("the rank", options.rank);
  if (options.iterations < 1) throw InputError("iterations must be at least 1");
  if (std::isnan(options.tolerance) || options.tolerance < 0)
    throw InputError("tolerance must be a number, 0 or more");
  double rows = 0;
  for (const Index size : tensor.shape()) rows += static_cast<double>(size);
  memory::require(rows * static_cast<double>(options.rank) * sizeof(double), "the model");
  try {
    Blas::instance();
  } catch (const Unsupported& absence) {
    throw ResourceError(fmt::format("cp cannot run: {}", absence.what()));
  }
}

CpModel decompose(const Tensor& tensor, const CpOptions& options) {
  require_valid(tensor, options);
  const auto start = starting_factors(tensor, options);
  const Matrix& matrix = tensor.contents()->matrix;
  als::refuse_unfit(matrix, 1);
  const auto [kernel, format] = api::choose_kernel(mttkrp_primitive(), "cp", matrix, tensor.dtype(),
                                                   {.k = options.rank,
                                                    .format = options.format,
                                                    .threads = options.threads,
                                                    .dtype = options.dtype,
                                                    .compiler = options.compiler},
                                                   {.drops_empty_slices = true});
  Blas::instance().require_threads(kernel->problem().threads);
  memory::require(als::CpAls::bytes_needed(*kernel), "the decomposition");

  FactorExchange alone(*kernel);
  Factors factors(*kernel, alone);
  als::CpAls als(factors, {options.iterations, options.tolerance});
  {
    const Team team(kernel->problem().threads, Binding::none);
    als.start_from(*start, team);
    als::blaming_the_kernel(factors, [&] { als.run(); });
  }
  const auto [verdict, fit] = als::check_fit(als);
  api::require_right(*kernel, verdict);

  const als::NormalForm normal = als::normal_form(als);
  CpModel model{normal.weights, {}, fit, static_cast<int>(als.history().size())};
  for (std::size_t mode = 0; mode < tensor.order(); ++mode)
    model.factors.push_back(whole_factor(normal.factors[mode], tensor.shape()[mode], options.rank));
  return model;
}

}  // namespace

CpModel cp(const Tensor& tensor, const CpOptions& options) {
  CpModel model;
  api::on_own_thread(options.poll, options.threads, [&] { model = decompose(tensor, options); });
  return model;
}

}  // namespace spbench
