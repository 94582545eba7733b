#include "spbench/cp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "api/array_checks.hpp"
#include "api/contest.hpp"
#include "api/own_thread.hpp"
#include "api/tensor_data.hpp"
#include "dense/ktensor_operands.hpp"
#include "ops/blas.hpp"

namespace spbench {
namespace {

std::unique_ptr<OperandSource> starting_factors(const Tensor& tensor, const CpOptions& options) {
  if (options.init.empty() || options.rank == 0)
    return make_filled_operands(Fill::random, options.seed);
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

}  // namespace

CpModel cp(const Tensor& tensor, const CpOptions& options) {
  CpModel model;
  api::on_own_thread(options.poll, options.threads, [&] {
    double rows = 0;
    for (const Index size : tensor.shape()) rows += static_cast<double>(size);
    memory::require(rows * static_cast<double>(options.rank) * sizeof(double), "the model");
    try {
      Blas::instance();
    } catch (const Unsupported& absence) {
      throw ResourceError(fmt::format("cp cannot run: {}", absence.what()));
    }
    RunOptions run;
    run.iterations = options.iterations;
    run.tolerance = options.tolerance;
    run.compiler = options.compiler;
    const auto start = starting_factors(tensor, options);
    const api::Contest contest(tensor.contents()->matrix,
                               {Op::cp, options.rank, options.format, options.threads,
                                options.dtype, tensor.dtype(), Wanted::result},
                               run, *start);
    const CaseResult result = contest.winner().protocol->result();
    model = {result.weights, {}, result.fit, result.iterations};
    for (std::size_t mode = 0; mode < tensor.order(); ++mode)
      model.factors.push_back(whole_factor(result.parts[mode], tensor.shape()[mode], options.rank));
  });
  return model;
}

}  // namespace spbench
