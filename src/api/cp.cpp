#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "algorithms/cp/normal_form.hpp"
#include "api/array_checks.hpp"
#include "api/choose_kernel.hpp"
#include "api/own_thread.hpp"
#include "api/prepared_state.hpp"
#include "api/tensor_data.hpp"
#include "base/hash.hpp"
#include "base/system/parallel.hpp"
#include "bench/check/cp_check.hpp"
#include "data/dense/ktensor_operands.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "results/detail.hpp"
#include "spbench/cp.hpp"

namespace spbench {
namespace {

std::unique_ptr<OperandSource> given_start(const std::vector<Index>& shape, Index rank,
                                           const CpOptions& options) {
  if (options.init.empty()) return nullptr;
  if (options.init.size() != shape.size()) {
    throw InputError(fmt::format("init has {} factors, but the tensor has {} modes",
                                 options.init.size(), shape.size()));
  }
  Ktensor start{shape, {}, {}};
  for (const ConstArray& factor : options.init) {
    const std::size_t mode = start.factors.size();
    const std::string name = fmt::format("factor {} of init", mode);
    api::require_array(name, factor, factor.dtype, shape[mode], rank);
    Numbers numbers;
    load_elements(factor.dtype, factor.data, factor.size, numbers);
    if (numbers.is_complex ||
        !std::ranges::all_of(numbers.values, [](double value) { return std::isfinite(value); }))
      throw InputError(name + " must have finite real numbers");
    start.factors.push_back(std::move(numbers.values));
  }
  start.weights.assign(rank, 1);
  return make_ktensor_operands("init", std::move(start));
}

/// The rows of empty slices are 0.
std::vector<double> whole_factor(const EntryView& elements, Index rows, Index rank) {
  std::vector<double> factor(rows * rank);
  parallel_ranges(elements.count, batch_size, [&](Range range) {
    Entries batch(2);
    elements.read(range, batch);
    for (Index i = 0; i < batch.size(); ++i)
      factor[batch.coordinates[0][i] * rank + batch.coordinates[1][i]] = batch.values[i];
  });
  return factor;
}

void require_valid(const std::vector<Index>& shape, Index rank, const CpOptions& options) {
  api::require_width("the rank", rank);
  if (options.iterations < 1) throw InputError("iterations must be at least 1");
  if (options.restarts < 1) throw InputError("restarts must be at least 1");
  if (std::isnan(options.tolerance) || options.tolerance < 0)
    throw InputError("tolerance must be a number, 0 or more");
  double rows = 0;
  for (const Index size : shape) rows += static_cast<double>(size);
  memory::require(rows * static_cast<double>(rank) * sizeof(double), "the model");
  try {
    Blas::instance();
  } catch (const Unsupported& absence) {
    throw ResourceError(fmt::format("cp cannot run: {}", absence.what()));
  }
}

std::shared_ptr<Prepared::State> pack(const Tensor& tensor, const PrepareOptions& options) {
  auto state = std::make_shared<Prepared::State>();
  state->matrix = {tensor.contents(), &tensor.contents()->matrix};
  als::refuse_unfit(*state->matrix);
  const auto [tree, format] = api::choose_tree(*state->matrix, tensor.dtype(), options);
  state->tree = tree;
  state->kernel = tree->branches().front().kernel;
  state->format = format->name;
  state->variant = state->kernel->variant.name;
  Record described;
  for (const DimensionTree::Branch& branch : tree->branches())
    add_detail(described, branch.kernel->detail(), branch.label);
  state->detail = described.detail.value_or("");
  return state;
}

CpModel checked_model(const als::CpAls& als, const Prepared::State& state) {
  const auto [verdict, fit] = als::check_fit(als);
  api::require_right(*state.kernel, verdict);
  const als::NormalForm normal = als::normal_form(als);
  CpModel model{normal.weights, {}, fit, static_cast<int>(als.history().size())};
  for (const Index rows : state.matrix->sizes)
    model.factors.push_back(
        whole_factor(normal.factors[model.factors.size()], rows, state.problem().k));
  for (const als::Iterate& iterate : als.history()) model.history.push_back(iterate.fit);
  return model;
}

CpModel decompose(const Prepared::State& state, std::unique_ptr<OperandSource> start,
                  const CpOptions& options) {
  DimensionTree& tree = *state.tree;
  memory::require(als::CpAls::bytes_needed(tree.input, tree.problem), "the decomposition");
  FactorExchange alone(*tree.input.tensor, tree.problem);
  Factors factors(tree, alone);
  als::CpAls als(factors, {options.iterations, options.tolerance});
  // On such data, signed factors seldom find the best fit.
  const bool is_non_negative = !find_value(state.matrix->values, [](double v) { return v < 0; });
  CpModel best;
  for (int attempt = 0; attempt < options.restarts; ++attempt, start.reset()) {
    const std::uint64_t seed = options.seed + scramble(static_cast<Index>(attempt)) - scramble(0);
    if (!start)
      start = is_non_negative ? make_non_negative_operands(seed)
                              : make_filled_operands(Fill::random, seed);
    {
      const Team team(tree.problem.threads, Binding::none);
      als.start_from(*start, team);
      als::blaming_the_kernel(factors, [&] { als.run(); });
    }
    if (attempt == 0 || als.history().back().fit > best.history.back())
      best = checked_model(als, state);
  }
  return best;
}

}  // namespace

const std::vector<std::uint64_t>& PreparedCp::shape() const { return state().matrix->sizes; }

PreparedCp prepare_cp(const Tensor& tensor, const PrepareOptions& options) {
  if (!options.col_modes.empty() || options.transpose ||
      options.compaction != Compaction::automatic || options.layout != Layout::row)
    throw InputError("col_modes, transpose, compaction and layout do not apply to cp");
  std::shared_ptr<Prepared::State> state;
  api::on_own_thread(options.poll, options.threads, [&] {
    require_valid(tensor.shape(), options.k, {});
    state = pack(tensor, options);
  });
  return PreparedCp(state);
}

CpModel cp(const PreparedCp& tensor, const CpOptions& options) {
  CpModel model;
  api::on_own_thread(options.poll, tensor.threads(), [&] {
    require_valid(tensor.shape(), tensor.k(), options);
    auto start = given_start(tensor.shape(), tensor.k(), options);
    const std::scoped_lock turn(tensor.state().turn);
    model = decompose(tensor.state(), std::move(start), options);
  });
  return model;
}

CpModel cp(const Tensor& tensor, const CpOptions& options) {
  CpModel model;
  api::on_own_thread(options.poll, options.threads, [&] {
    require_valid(tensor.shape(), options.rank, options);
    auto start = given_start(tensor.shape(), options.rank, options);
    const auto state = pack(tensor, {.k = options.rank,
                                     .format = options.format,
                                     .threads = options.threads,
                                     .dtype = options.dtype,
                                     .compiler = options.compiler});
    model = decompose(*state, std::move(start), options);
  });
  return model;
}

}  // namespace spbench
