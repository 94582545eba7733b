#include "bench/measure/last_format.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <tuple>

#include "base/stopwatch.hpp"

namespace spbench {
namespace {

/// A matrix below this fraction of the budget is not worth releasing.
constexpr double fraction_that_matters = 1.0 / 64;

double budget() { return static_cast<double>(memory::in_use() + memory::available()); }

bool differ_only_in_threads(const Case& a, const Case& b) {
  const auto work = [](const Case& which) {
    const Problem& problem = which.problem;
    return std::tie(which.kernel, which.reorder, which.op, problem.dtype, problem.k,
                    problem.parameters, problem.plugin_macros);
  };
  return work(a) == work(b);
}

/// One for the probe of integers, one for each sparse probe, and one for the timed operands.
double reference_bytes(const Matrix& matrix, const Case& which, std::size_t sparse_probes = 0) {
  const ReferenceInput input{{matrix}, which.problem, {}, Strictness::rounding};
  return static_cast<double>(2 + sparse_probes) *
         which.op->primitive->reference(input).bytes_to_keep();
}

double dense_bytes(const KernelParts& planned) {
  return backend_for(Device::cpu).host_bytes(planned) + Harness::bytes_needed(planned);
}

/// A result that has a value for each entry needs the entries to be checked and written.
bool can_do_without_entries(const Case& which) {
  const Operation& op = *which.op;
  return op.primitive->is_matrix_product && !op.is_algorithm() &&
         op.is_done_by(*which.kernel.variant);
}

}  // namespace

std::optional<LastFormat> LastFormat::consider(Matrix& matrix, std::span<const Case> cases) {
  Case packing = cases.front();
  const KernelChoice& kernel = packing.kernel;
  const Problem& problem = packing.problem;
  if (!kernel.format->can_replace_matrix || kernel.device != Device::cpu ||
      kernel.variant->script || packing.reorder != Reorder::none ||
      !can_do_without_entries(packing))
    return std::nullopt;
  for (const Case& other : cases) {
    if (!differ_only_in_threads(other, packing)) return std::nullopt;
    packing.problem.threads =
        kernel.variant->serial ? 1 : std::max(problem.threads, other.problem.threads);
  }
  const double gain = static_cast<double>(matrix.entry_bytes()) - reference_bytes(matrix, packing);
  if (gain < fraction_that_matters * budget()) return std::nullopt;
  return LastFormat(matrix, std::move(packing));
}

bool LastFormat::is_crowded(const Matrix& matrix) {
  return static_cast<double>(matrix.entry_bytes()) > budget() / 4;
}

void LastFormat::bring_together(const std::vector<Case>& cases, std::vector<std::size_t>& order) {
  if (order.empty()) return;
  const Case& last = cases[order.back()];
  std::stable_partition(order.begin(), order.end(),
                        [&](std::size_t i) { return !differ_only_in_threads(cases[i], last); });
}

KernelParts LastFormat::packed_for(const Case& which, const OperandSource& operands,
                                   const SparseProbes& probes, Binding binding,
                                   KeptReferences& references) {
  // Some entries may be gone by the time that packing fails, so it is tried only once.
  if (failure_) std::rethrow_exception(failure_);
  try {
    if (!packed_) pack(operands, probes, binding, references);
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
  packed_->packed->set_threads(which.problem.threads);
  memory::require(dense_bytes(*packed_), "the case");
  return *packed_;
}

void LastFormat::pack(const OperandSource& operands, const SparseProbes& probes, Binding binding,
                      KeptReferences& references) {
  references.make_room(HUGE_VAL);
  const Problem& problem = packing_.problem;
  require_values_to_fit(problem.dtype, matrix_);
  const auto timed = [&](const std::function<void(const Team&)>& step) {
    const Team team(problem.threads, binding);
    const Stopwatch time;
    step(team);
    pack_ms_ += time.elapsed_ms();
  };
  std::optional<KernelParts> plan;
  timed([&](const Team& team) {
    plan.emplace(
        plan_kernel(*packing_.kernel.variant, *packing_.op->primitive, {matrix_}, problem, team));
  });
  const Index released = matrix_.entry_bytes();
  const double growth = std::max(plan->packed->bytes() - static_cast<double>(released), 0.0);
  memory::require(reference_bytes(matrix_, packing_, probes.size()) + growth + dense_bytes(*plan),
                  "the case");

  keep_reference(probe_operands(), {Strictness::exact_integers}, binding, references);
  for (std::size_t i = 0; i < probes.size(); ++i)
    keep_reference(*probes[i], {Strictness::sparse, i}, binding, references);
  keep_reference(operands, {}, binding, references);
  const memory::Loan loan(released);
  timed([&](const Team& team) {
    plan->packed->pack(team,
                       [&matrix = matrix_](Range entries) { matrix.release_entries(entries); });
  });
  matrix_.release_entries();
  packed_.emplace(*plan);
}

void LastFormat::keep_reference(const OperandSource& source, Trial trial, Binding binding,
                                KeptReferences& references) const {
  const Problem& problem = packing_.problem;
  ReferenceInput input{{matrix_}, problem, {}, trial.strictness};
  std::deque<Bytes> operands;
  for (const OperandSlot& slot : packing_.op->primitive->operand_slots({matrix_}, problem)) {
    Bytes& plain =
        operands.emplace_back(slot.rows().count * slot.columns().count * problem.element_bytes());
    source.write(slot, input.operands.size(), problem.dtype, Team(problem.threads, binding), plain);
    input.operands.push_back(&plain);
  }
  references.keep_for_good(trial.key(work_of(packing_)), packing_.op->primitive->reference(input));
}

}  // namespace spbench
