#include "bench/operations/decompositions.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "algorithms/cp/als.hpp"
#include "algorithms/cp_apr/cp_apr.hpp"
#include "algorithms/decomposition.hpp"
#include "algorithms/dimension_tree.hpp"
#include "algorithms/factors.hpp"
#include "algorithms/tucker/hooi.hpp"
#include "base/choices.hpp"
#include "base/index.hpp"
#include "base/lists.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "bench/check/check.hpp"
#include "bench/check/cp_check.hpp"
#include "bench/check/decomposition_check.hpp"
#include "bench/check/tucker_check.hpp"
#include "bench/limits/limits.hpp"
#include "bench/limits/traffic.hpp"
#include "bench/measure/case.hpp"
#include "bench/measure/preparation.hpp"
#include "bench/measure/result_file.hpp"
#include "bench/measure/workload.hpp"
#include "bench/operations/shared_factors.hpp"
#include "data/dense/result_entries.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/packed.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/primitive.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "kernels/primitives/poisson/poisson.hpp"
#include "kernels/primitives/ttmc/ttmc.hpp"
#include "spbench/options.hpp"

namespace spbench {
namespace {

MethodOptions method_options(const Case& which) {
  return {
      which.setting<int>("iterations").value_or(1), which.setting<double>("tolerance").value_or(0),
      which.setting<int>("inner-iterations").value_or(1), which.setting<int>("nonnegative") == 1};
}

template <class Method>
class DecompositionWorkload : public Workload {
 public:
  DecompositionWorkload(Preparation& preparation, std::unique_ptr<DimensionTree> tree)
      : preparation_(preparation),
        tree_(std::move(tree)),
        alone_(*tree_->input.tensor, tree_->problem),
        shared_(preparation.bench.partition == nullptr
                    ? nullptr
                    : std::make_unique<SharedFactors>(*tree_->input.tensor, tree_->problem,
                                                      preparation.bench.processes())),
        factors_(*tree_, shared_ ? *shared_ : alone_),
        method_(factors_, method_options(preparation.which)) {}

  void write_operands(const Team& team) override {
    method_.start_from(preparation_.bench.operands, team);
  }

  Cost measure_cost(LimitTimer& limits, const Team& /*team*/) override {
    if (traffic_.empty()) list_traffic();
    // CP-APR takes each mode's product several times.
    const double turns = iterations_timed_ == 0
                             ? 1
                             : static_cast<double>(factors_.products_taken) /
                                   static_cast<double>(iterations_timed_ * factors_.tensor.order);
    Cost cost{.steps = std::vector<Cost>(preparation_.which.op->steps.size())};
    for (const Traffic& traffic : traffic_) {
      const Cost once = cost_of(traffic, limits);
      cost += {once.flops * turns, static_cast<Index>(static_cast<double>(once.bytes) * turns),
               once.limit_ms * turns};
    }
    return cost;
  }

  void poison(const Team& team) override { tree_->poison(team, factors_.product); }

  // Sampling repeats the same iterations, however long it lasts.
  CallTimes time_calls(Index calls, const Team& /*team*/) override {
    StepClock clock(preparation_.which.op->steps.size());
    const StepObserver end_step{[&](std::size_t step) { clock.end(step); }};
    double exchange_ms = 0;
    for (Index call = 0; call < calls; ++call) {
      if (method_.is_finished()) method_.restart();
      if (shared_) shared_->take_exchange_ms();
      clock.resume();
      blaming_the_kernel(factors_, [&] { method_.iterate(end_step); });
      if (shared_) exchange_ms += shared_->take_exchange_ms();
    }
    iterations_timed_ += calls;
    return {clock.batch().ms, exchange_ms, clock.batch().steps_ms};
  }

  Checked check() override {
    {
      const Team team = preparation_.threads().pin();
      blaming_the_kernel(factors_, [&] { method_.run(); });
    }
    Checked checked;
    const CheckedModel model = check_model(method_);
    for (const std::size_t mode : factors_.tensor.all_modes())
      checked.verdict.include(check_product(mode));
    checked.verdict.include(model.verdict);

    const CaseResult whole = method_.model();
    const double size = std::accumulate(whole.weights.begin(), whole.weights.end(), 0.0) +
                        std::sqrt(std::inner_product(whole.core.begin(), whole.core.end(),
                                                     whole.core.begin(), 0.0));
    checked.verdict.checksum = factors_.processes().is_first() ? size : 0;
    checked.fit = model.fit;
    if (std::isfinite(model.log_likelihood.value_or(NAN)))
      checked.log_likelihood = model.log_likelihood;
    checked.history = method_.history();
    checked.figures = {{"iterations", method_.history().size()}};
    if (const auto zeros = std::ranges::count(whole.weights, 0); zeros > 0)
      checked.figures.emplace_back("zero_columns", zeros);
    return checked;
  }

  CaseResult result() const override { return method_.model(); }

 private:
  void list_traffic() {
    std::vector<std::span<const std::byte>> operands;
    for (const Bytes* factor : factors_.local()) operands.push_back(factor->span());
    const auto product_of = [&](std::size_t mode) {
      return factors_.product.span().first(factors_.tensor.size(mode) *
                                           factors_.problem.product_row_bytes(mode));
    };
    for (const DimensionTree::Branch& branch : tree_->branches()) {
      if (branch.tuples) list_merged_traffic(branch, operands, product_of);
      for (const std::size_t mode : branch.modes) {
        if (!branch.tuples)
          traffic_.push_back(traffic_of(*branch.kernel, operands, product_of(mode), mode));
        // The update goes the other way, but the next iteration needs the factors as they are.
        traffic_.push_back({{factors_.owned(mode).span()}, {factors_.owned_product(mode)}});
      }
    }
  }

  /// It counts the operations of separate products, so that rates can be compared.
  template <class ProductOf>
  void list_merged_traffic(const DimensionTree::Branch& branch,
                           const std::vector<std::span<const std::byte>>& factors,
                           ProductOf product_of) {
    Traffic walk{contents_read(*branch.kernel->packed), {tree_->partial_of(branch)}};
    for (const std::size_t mode : factors_.tensor.all_modes()) {
      if (!contains(branch.modes, mode)) walk.read.push_back(factors[mode]);
    }
    traffic_.push_back(walk);
    for (const std::size_t mode : branch.modes) {
      traffic_.push_back({.read = {tree_->partial_of(branch)},
                          .written = {product_of(mode)},
                          .flops = tree_->primitive().flops(tree_->input, tree_->problem)});
    }
  }

  /// With the factors that the last iteration has left.
  CheckResult check_product(std::size_t mode) {
    {
      const Team team = preparation_.threads().pin();
      poison(team);
      factors_.multiply(mode);
    }
    CheckResult verdict = check_last_product(factors_, mode);
    if (shared_) verdict.include(shared_->check_sums(mode, factors_.product));
    return verdict;
  }

  const Preparation& preparation_;
  std::unique_ptr<DimensionTree> tree_;
  FactorExchange alone_;
  std::unique_ptr<SharedFactors> shared_;
  Factors factors_;
  Method method_;
  Index iterations_timed_ = 0;
  std::vector<Traffic> traffic_;
};

template <class Method>
std::unique_ptr<Workload> make_decomposition(Preparation& preparation) {
  refuse_to_decompose(preparation.which.op->name, preparation.matrix);
  Method::refuse_unfit(preparation.matrix);
  const SparseInput input = preparation.input_from(preparation.matrix);
  const Problem& problem = preparation.problem();
  const DimensionTree::WithTeam while_packing = [&](const auto& work) {
    const Team team = preparation.threads().pin();
    preparation.time_packing([&] { work(team); });
  };
  std::vector<ModeGroup> groups;
  // MPI's processes probe their kernels together, so all must have the same ones.
  if (preparation.bench.partition == nullptr) {
    while_packing([&](const Team& team) {
      groups =
          DimensionTree::groups_for(*preparation.which.kernel.variant,
                                    *preparation.which.op->primitive, *input.tensor, problem, team);
    });
  }
  auto tree = std::make_unique<DimensionTree>(
      input, problem, groups, while_packing, [&](const DimensionTree::Branch& branch) {
        return preparation.prepare(branch.input, branch.problem, branch.label)->kernel();
      });
  preparation.require_memory(Method::bytes_needed(input, problem));
  auto workload = std::make_unique<DecompositionWorkload<Method>>(preparation, std::move(tree));
  const Team team = preparation.threads().pin();
  preparation.time_assembly([&] { workload->poison(team); });
  return workload;
}

template <class Method, class Step>
Operation decomposition(Op id, std::string_view name, const Primitive& primitive, ResultForm form) {
  return {.id = id,
          .name = name,
          .primitive = &primitive,
          .make_workload = make_decomposition<Method>,
          .spreads_over_processes = true,
          .steps = names_of_choices<Step>(),
          .result_form = form,
          .bytes_needed = Method::bytes_needed};
}

}  // namespace

Operation cp_operation() {
  return decomposition<als::CpAls, als::Step>(Op::cp, "cp", mttkrp_primitive(),
                                              ResultForm::cp_model);
}

Operation tucker_operation() {
  return decomposition<hooi::Hooi, hooi::Step>(Op::tucker, "tucker", ttmc_primitive(),
                                               ResultForm::tucker_model);
}

Operation cp_apr_operation() {
  return decomposition<apr::CpApr, apr::Step>(Op::cp_apr, "cp-apr", poisson_primitive(),
                                              ResultForm::cp_model);
}

}  // namespace spbench
