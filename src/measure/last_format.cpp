#include "measure/last_format.hpp"

#include "backends/cpu/cpu_executor.hpp"
#include "base/stopwatch.hpp"
#include "dense/dense_operand.hpp"

namespace spbench {
namespace {

/// A matrix below this share of the budget is not worth releasing.
constexpr double fraction_that_matters = 1.0 / 64;

double budget() { return static_cast<double>(memory::in_use() + memory::available()); }

bool differ_only_in_threads(const Case& a, const Case& b) {
  const auto work = [](const Case& which) {
    const Problem& problem = which.problem;
    return std::tie(which.kernel, which.reorder, problem.op, problem.dtype, problem.k,
                    problem.parameters);
  };
  return work(a) == work(b);
}

/// One for the probe, and one for the timed operand.
double reference_bytes(const Matrix& matrix, const Problem& problem) {
  return 2 * Reference::bytes_to_keep(matrix, problem.dtype, problem.k);
}

double dense_bytes(const Case& which, const PackedMatrix& packed) {
  return CpuExecutor::bytes_needed(which, packed) +
         CaseOperand::bytes_needed(packed.matrix(), which.problem, packed);
}

}  // namespace

std::optional<LastFormat> LastFormat::consider(Matrix& matrix, std::span<const Case> cases) {
  Case packing = cases.front();
  const Kernel& kernel = packing.kernel;
  const Problem& problem = packing.problem;
  if (!kernel.format->can_replace_matrix || kernel.device != Device::cpu ||
      packing.reorder != Reorder::none || !is_matrix_product(problem.op))
    return std::nullopt;
  for (const Case& other : cases) {
    if (!differ_only_in_threads(other, packing)) return std::nullopt;
    packing.problem.threads =
        kernel.variant->serial ? 1 : std::max(problem.threads, other.problem.threads);
  }
  const double gain = static_cast<double>(matrix.entry_bytes()) - reference_bytes(matrix, problem);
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

std::shared_ptr<PackedMatrix> LastFormat::packed_for(const Case& which, const Operand& operand,
                                                     Binding binding) {
  // Some entries may be gone by the time that packing fails, so it is tried only once.
  if (failure_) std::rethrow_exception(failure_);
  try {
    if (!packed_) pack(operand, binding);
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
  packed_->set_threads(which.problem.threads);
  memory::require(dense_bytes(which, *packed_), "the case");
  return packed_;
}

void LastFormat::pack(const Operand& operand, Binding binding) {
  const Problem& problem = packing_.problem;
  require_values_to_fit(problem.dtype, matrix_);
  const auto timed = [&](const std::function<void(const Team&)>& step) {
    const Team team(problem.threads, binding);
    const Stopwatch time;
    step(team);
    pack_ms_ += time.elapsed_ms();
  };
  std::shared_ptr<PackedMatrix> plan;
  timed([&](const Team& team) { plan = packing_.kernel.variant->plan(matrix_, problem, team); });
  const Index released = matrix_.entry_bytes();
  const double growth = std::max(plan->bytes() - static_cast<double>(released), 0.0);
  memory::require(reference_bytes(matrix_, problem) + growth + dense_bytes(packing_, *plan),
                  "the case");

  keep_reference(*make_probe_operand(), Strictness::exact_integers, binding);
  keep_reference(operand, Strictness::rounding, binding);
  const memory::Loan loan(released);
  timed([&](const Team& team) {
    plan->pack(team, [&matrix = matrix_](Range entries) { matrix.release_entries(entries); });
  });
  matrix_.release_entries();
  packed_ = std::move(plan);
}

void LastFormat::keep_reference(const Operand& operand, Strictness strictness, Binding binding) {
  const Problem& problem = packing_.problem;
  Bytes plain(matrix_.columns.count * problem.row_bytes());
  operand.write({matrix_, problem}, problem, Team(problem.threads, binding), plain);
  Reference reference(matrix_, problem.dtype, problem.k, plain, strictness);
  reference.keep();
  references_.emplace(strictness, std::move(reference));
}

}  // namespace spbench
