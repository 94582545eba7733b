// `--op cp`, where a call is one iteration of CP-ALS.
#include "bench/operations/cp.hpp"

#include "algorithms/cp/normal_form.hpp"
#include "base/lists.hpp"
#include "bench/check/cp_check.hpp"
#include "bench/measure/preparation.hpp"
#include "bench/measure/workload.hpp"
#include "bench/operations/shared_factors.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"

namespace spbench {
namespace {

class CpWorkload : public Workload {
 public:
  CpWorkload(Preparation& preparation, std::unique_ptr<DimensionTree> tree)
      : preparation_(preparation),
        tree_(std::move(tree)),
        alone_(*tree_->input.tensor, tree_->problem),
        shared_(preparation.bench.partition == nullptr
                    ? nullptr
                    : std::make_unique<SharedFactors>(*tree_->input.tensor, tree_->problem,
                                                      preparation.bench.processes())),
        factors_(*tree_, shared_ ? *shared_ : alone_),
        als_(factors_, {preparation.which.setting<int>("iterations").value_or(1),
                        preparation.which.setting<double>("tolerance").value_or(0)}) {}

  void write_operands(const Team& team) override {
    als_.start_from(preparation_.bench.operands, team);
  }

  Cost measure_cost(LimitTimer& limits, const Team& /*team*/) override {
    if (traffic_.empty()) list_traffic();
    Cost cost;
    for (const Traffic& traffic : traffic_) cost += cost_of(traffic, limits);
    return cost;
  }

  void poison(const Team& team) override { tree_->poison(team, factors_.product); }

  // Sampling repeats the same iterations, however long it lasts.
  CallTimes time_calls(Index calls, const Team& /*team*/) override {
    StepClock clock(choices(als::Step{}).size());
    const als::OnStep end_step = [&](als::Step step) { clock.end(step); };
    double exchange_ms = 0;
    for (Index call = 0; call < calls; ++call) {
      if (als_.is_finished()) als_.restart();
      if (shared_) shared_->take_exchange_ms();
      clock.resume();
      als::blaming_the_kernel(factors_, [&] { als_.iterate(end_step); });
      if (shared_) exchange_ms += shared_->take_exchange_ms();
    }
    return {clock.batch().ms, exchange_ms, clock.batch().steps_ms};
  }

  Checked check() override {
    {
      const Team team = preparation_.threads().pin();
      als::blaming_the_kernel(factors_, [&] { als_.run(); });
    }
    Checked checked;
    for (const std::size_t mode : factors_.tensor.all_modes())
      checked.verdict.include(check_product(mode));
    const auto [verdict, fit] = als::check_fit(als_);
    checked.verdict.include(verdict);

    const std::vector<double> weights = als_.model_weights();
    checked.verdict.checksum =
        factors_.processes().is_first() ? std::accumulate(weights.begin(), weights.end(), 0.0) : 0;
    checked.fit = fit;
    for (const als::Iterate& iterate : als_.history()) checked.history.push_back(iterate.fit);
    checked.figures = {{"iterations", als_.history().size()}};
    if (const auto zeros = std::ranges::count(weights, 0); zeros > 0)
      checked.figures.emplace_back("zero_columns", zeros);
    return checked;
  }

  CaseResult result() const override {
    auto [weights, factors] = als::normal_form(als_);
    return {.parts = std::move(factors), .weights = std::move(weights)};
  }

 private:
  void list_traffic() {
    std::vector<std::span<const std::byte>> operands;
    for (const Bytes* factor : factors_.local()) operands.push_back(factor->span());
    const auto product_of = [&](std::size_t mode) {
      return factors_.product.span().first(operands[mode].size());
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
                          .flops = mttkrp_primitive().flops(tree_->input, tree_->problem)});
    }
  }

  /// With the factors that the last iteration has left.
  CheckResult check_product(std::size_t mode) {
    {
      const Team team = preparation_.threads().pin();
      poison(team);
      factors_.mttkrp(mode);
    }
    CheckResult verdict = als::check_last_product(factors_, mode);
    if (shared_) verdict.include(shared_->check_sums(mode, factors_.product));
    return verdict;
  }

  const Preparation& preparation_;
  std::unique_ptr<DimensionTree> tree_;
  FactorExchange alone_;
  std::unique_ptr<SharedFactors> shared_;
  Factors factors_;
  als::CpAls als_;
  std::vector<Traffic> traffic_;
};

std::unique_ptr<Workload> make_cp_workload(Preparation& preparation) {
  als::refuse_unfit(preparation.matrix);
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
      groups = DimensionTree::groups_for(*preparation.which.kernel.variant, *input.tensor, problem,
                                         team);
    });
  }
  auto tree = std::make_unique<DimensionTree>(
      input, problem, groups, while_packing, [&](const DimensionTree::Branch& branch) {
        return preparation.prepare(branch.input, branch.problem, branch.label)->kernel();
      });
  preparation.require_memory(als::CpAls::bytes_needed(input, problem));
  auto workload = std::make_unique<CpWorkload>(preparation, std::move(tree));
  const Team team = preparation.threads().pin();
  preparation.time_assembly([&] { workload->poison(team); });
  return workload;
}

}  // namespace

Operation cp_operation() {
  return {.id = Op::cp,
          .name = "cp",
          .primitive = &mttkrp_primitive(),
          .make_workload = make_cp_workload,
          .spreads_over_processes = true,
          .steps = names_of_choices<als::Step>(),
          .bytes_needed = als::CpAls::bytes_needed};
}

}  // namespace spbench
