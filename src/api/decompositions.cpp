#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "algorithms/blas.hpp"
#include "algorithms/cp/als.hpp"
#include "algorithms/cp_apr/cp_apr.hpp"
#include "algorithms/decomposition.hpp"
#include "algorithms/dimension_tree.hpp"
#include "algorithms/factors.hpp"
#include "algorithms/start.hpp"
#include "algorithms/tucker/hooi.hpp"
#include "api/array_checks.hpp"
#include "api/choose_kernel.hpp"
#include "api/own_thread.hpp"
#include "api/prepared_state.hpp"
#include "api/tensor_data.hpp"
#include "base/hash.hpp"
#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "base/unsupported.hpp"
#include "bench/check/cp_check.hpp"
#include "bench/check/decomposition_check.hpp"
#include "bench/check/tucker_check.hpp"
#include "data/dense/ktensor_operands.hpp"
#include "data/dense/operand.hpp"
#include "data/dense/result_entries.hpp"
#include "data/io/loaded_tensor.hpp"
#include "data/io/write/write_tensor.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/numbers.hpp"
#include "data/tensor/packed_array.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/primitive.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "kernels/primitives/poisson/poisson.hpp"
#include "kernels/primitives/ttmc/ttmc.hpp"
#include "results/detail.hpp"
#include "spbench/array.hpp"
#include "spbench/cp.hpp"
#include "spbench/error.hpp"
#include "spbench/options.hpp"
#include "spbench/prepare.hpp"
#include "spbench/record.hpp"
#include "spbench/tensor.hpp"
#include "spbench/tucker.hpp"

namespace spbench {
namespace {

/// One of the three decompositions.
template <class OwnMethod>
struct Kind {
  using Method = OwnMethod;
  std::string_view name;
  const Primitive& (*primitive)();
};

constexpr Kind<als::CpAls> cp_kind{"cp", mttkrp_primitive};
constexpr Kind<apr::CpApr> cp_apr_kind{"cp-apr", poisson_primitive};
constexpr Kind<hooi::Hooi> tucker_kind{"tucker", ttmc_primitive};

/// What the options of all three have in common.
struct Starts {
  MethodOptions method;
  const std::vector<ConstArray>& init;
  std::uint64_t seed;
  int restarts;
  const Poll& poll;
};

Starts starts_of(const CpOptions& options) {
  return {{options.iterations, options.tolerance, options.inner_iterations, options.nonnegative},
          options.init,
          options.seed,
          options.restarts,
          options.poll};
}

Starts starts_of(const TuckerOptions& options) {
  return {{options.iterations, options.tolerance},
          options.init,
          options.seed,
          options.restarts,
          options.poll};
}

template <class Options>
PrepareOptions kernel_options(const Options& options, Index rank,
                              const std::vector<Index>& core = {}) {
  return {.k = rank,
          .core = core,
          .format = options.format,
          .threads = options.threads,
          .dtype = options.dtype,
          .compiler = options.compiler,
          .poll = options.poll};
}

/// Returns the start that is given, if one is. Throws InputError.
std::unique_ptr<OperandSource> check_starts(const Starts& starts, const std::vector<Index>& shape,
                                            const Problem& problem) {
  if (starts.method.iterations < 1) throw InputError("iterations must be at least 1");
  if (starts.method.inner_iterations < 1) throw InputError("inner_iterations must be at least 1");
  if (starts.restarts < 1) throw InputError("restarts must be at least 1");
  if (std::isnan(starts.method.tolerance) || starts.method.tolerance < 0)
    throw InputError("tolerance must be a number, 0 or more");
  if (starts.init.empty()) return nullptr;
  if (starts.init.size() != shape.size()) {
    throw InputError(fmt::format("init has {} factors, but the tensor has {} modes",
                                 starts.init.size(), shape.size()));
  }
  Ktensor start{shape, {}, {}};
  for (const ConstArray& factor : starts.init) {
    const std::size_t mode = start.factors.size();
    const std::string name = fmt::format("factor {} of init", mode);
    // It may have the columns that were asked for, although a Tucker model's mode is too short for
    // them.
    const Index rank = problem.factor_width(mode);
    const bool may_be_wider = !problem.core.empty() && rank == shape[mode];
    api::require_array(name, factor, factor.dtype, shape[mode],
                       may_be_wider ? std::max(rank, factor.size / rank) : rank);
    Numbers numbers;
    load_elements(factor.dtype, factor.data, factor.size, numbers);
    if (numbers.is_complex ||
        !std::ranges::all_of(numbers.values, [](double value) { return std::isfinite(value); }))
      throw InputError(name + " must have finite real numbers");
    start.factors.push_back(std::move(numbers.values));
  }
  start.weights.assign(problem.k, 1);
  return make_ktensor_operands("init", std::move(start));
}

template <class Kind>
PrepareOptions settle(const Kind& kind, const std::vector<Index>& shape,
                      const PrepareOptions& given) {
  PrepareOptions options = api::settle_for_tensor(kind.name, kind.primitive(), given, shape);
  api::require_width("the rank", options.k);
  Problem problem{.k = options.k, .core = options.core};
  kind.primitive().fit_to(problem, shape);
  options.core = problem.core;
  double elements = 0;
  for (std::size_t mode = 0; mode < shape.size(); ++mode)
    elements += static_cast<double>(shape[mode]) * static_cast<double>(problem.factor_width(mode));
  memory::require(elements * sizeof(double), "the model");
  try {
    Blas::instance();
  } catch (const Unsupported& absence) {
    throw ResourceError(fmt::format("{} cannot run: {}", kind.name, absence.what()));
  }
  return options;
}

/// If `starts` are known already, a fault in them shows before the packing.
template <class Kind>
std::shared_ptr<Prepared::State> pack(const Kind& kind, const Tensor& tensor,
                                      const PrepareOptions& given,
                                      const std::optional<Starts>& starts = {}) {
  auto state = std::make_shared<Prepared::State>();
  api::on_own_thread(given.poll, given.threads, [&] {
    const PrepareOptions options = settle(kind, tensor.shape(), given);
    if (starts) check_starts(*starts, tensor.shape(), {.k = options.k, .core = options.core});
    state->matrix = {tensor.contents(), &tensor.contents()->matrix};
    refuse_to_decompose(kind.name, *state->matrix);
    Kind::Method::refuse_unfit(*state->matrix);
    const auto [tree, format] =
        api::choose_tree(kind.primitive(), kind.name, *state->matrix, tensor.dtype(), options);
    state->tree = tree;
    state->kernel = tree->branches().front().kernel;
    state->format = format->name;
    state->variant = state->kernel->variant.name;
    Record described;
    for (const DimensionTree::Branch& branch : tree->branches())
      add_detail(described, branch.kernel->detail(), branch.label);
    state->detail = described.detail.value_or("");
  });
  return state;
}

/// A Tucker model has a core in place of the weights.
struct AnyModel : CpModel {
  std::vector<double> core;
};

template <class Method>
AnyModel checked_model(const Method& method, const Prepared::State& state) {
  const CheckedModel checked = check_model(method);
  api::require_right(*state.kernel, checked.verdict);
  const CaseResult parts = method.model();
  AnyModel model{{parts.weights,
                  {},
                  checked.fit,
                  static_cast<int>(method.history().size()),
                  method.history(),
                  checked.log_likelihood},
                 {parts.core.begin(), parts.core.end()}};
  for (const EntryView& rows : parts.parts) {
    std::vector<double>& factor =
        model.factors.emplace_back(rows.sizes.front() * rows.sizes.back());
    scatter_entries(rows, factor);
    if (!model.core.empty()) complete_columns(factor, rows.sizes.back());
  }
  return model;
}

template <class Method>
AnyModel best_of_starts(const Prepared::State& state, const Starts& starts) {
  DimensionTree& tree = *state.tree;
  const std::unique_ptr<OperandSource> given =
      check_starts(starts, state.matrix->sizes, tree.problem);
  memory::require(Method::bytes_needed(tree.input, tree.problem), "the decomposition");
  FactorExchange alone(*tree.input.tensor, tree.problem);
  Factors factors(tree, alone);
  Method method(factors, starts.method);
  const auto start = [&](int attempt, const Team& team) {
    if (attempt == 0 && given) return method.start_from(*given, team);
    const auto random = make_filled_operands(
        Fill::random, starts.seed + scramble(static_cast<Index>(attempt)) - scramble(0));
    if (find_value(state.matrix->values, [](double v) { return v < 0; }))
      return method.start_from(*random, team);
    // On non-negative data, signed factors seldom find the best fit.
    method.start_from(NonNegativeStart(*random), team);
  };
  AnyModel best;
  for (int attempt = 0; attempt < starts.restarts; ++attempt) {
    {
      const Team team(tree.problem.threads, Binding::none);
      start(attempt, team);
      blaming_the_kernel(factors, [&] { method.run(); });
    }
    if (attempt == 0 || method.history().back() > best.history.back())
      best = checked_model(method, state);
  }
  return best;
}

template <class Kind>
AnyModel decompose(const Kind& /*kind*/, const Prepared& tensor, const Starts& starts) {
  AnyModel model;
  api::on_own_thread(starts.poll, tensor.threads(), [&] {
    const std::scoped_lock turn(tensor.state().turn);
    model = best_of_starts<typename Kind::Method>(tensor.state(), starts);
  });
  return model;
}

CpModel without_core(AnyModel&& model) { return std::move(static_cast<CpModel&>(model)); }

}  // namespace

PreparedCp prepare_cp(const Tensor& tensor, const PrepareOptions& options) {
  return PreparedCp(pack(cp_kind, tensor, options));
}

PreparedCpApr prepare_cp_apr(const Tensor& tensor, const PrepareOptions& options) {
  return PreparedCpApr(pack(cp_apr_kind, tensor, options));
}

PreparedTucker prepare_tucker(const Tensor& tensor, const PrepareOptions& options) {
  return PreparedTucker(pack(tucker_kind, tensor, options));
}

CpModel cp(const PreparedCp& tensor, const CpOptions& options) {
  return without_core(decompose(cp_kind, tensor, starts_of(options)));
}

CpModel cp_apr(const PreparedCpApr& tensor, const CpOptions& options) {
  return without_core(decompose(cp_apr_kind, tensor, starts_of(options)));
}

TuckerModel tucker(const PreparedTucker& tensor, const TuckerOptions& options) {
  AnyModel model = decompose(tucker_kind, tensor, starts_of(options));
  return {tensor.ranks(), std::move(model.core), std::move(model.factors),
          model.fit,      model.iterations,      std::move(model.history)};
}

CpModel cp(const Tensor& tensor, const CpOptions& options) {
  return cp(
      PreparedCp(pack(cp_kind, tensor, kernel_options(options, options.rank), starts_of(options))),
      options);
}

CpModel cp_apr(const Tensor& tensor, const CpOptions& options) {
  return cp_apr(PreparedCpApr(pack(cp_apr_kind, tensor, kernel_options(options, options.rank),
                                   starts_of(options))),
                options);
}

TuckerModel tucker(const Tensor& tensor, const TuckerOptions& options) {
  if (options.ranks.empty()) throw InputError("there must be a rank for each mode, or one for all");
  const PrepareOptions kernel =
      kernel_options(options, options.ranks.front(),
                     options.ranks.size() == 1 ? std::vector<Index>() : options.ranks);
  return tucker(PreparedTucker(pack(tucker_kind, tensor, kernel, starts_of(options))), options);
}

}  // namespace spbench
