#include <utility>

#include "api/contest.hpp"
#include "api/own_thread.hpp"
#include "api/prepared_state.hpp"
#include "api/tensor_data.hpp"

namespace spbench {

Prepared::Prepared(std::shared_ptr<State> state) : state_(std::move(state)) {}

const std::string& Prepared::format() const { return state_->format; }
const std::string& Prepared::variant() const { return state_->variant; }
const std::string& Prepared::detail() const { return state_->detail; }
int Prepared::threads() const { return state_->problem().threads; }
std::uint64_t Prepared::k() const { return state_->problem().k; }
Dtype Prepared::dtype() const { return state_->problem().dtype; }

std::shared_ptr<Prepared::State> api::prepare_kernel(const Tensor& tensor, Op op,
                                                     const PrepareOptions& options, RunOptions run,
                                                     const FlattenOptions& flattening) {
  run.compiler = options.compiler;
  for (const auto& [name, value] : options.format_parameters) run.format_parameters[name] = {value};
  auto state = std::make_shared<Prepared::State>();
  on_own_thread(options.poll, options.threads, [&] {
    state->matrix = matrix_of(tensor, flattening);
    const auto operands = make_filled_operands(run.fill, run.seed);
    const Contest contest(
        *state->matrix,
        {op, options.k, options.format, options.threads, options.dtype, tensor.dtype()}, run,
        *operands);
    const Contest::Entrant& winner = contest.winner();
    const SparseKernel& kernel = winner.protocol->only_kernel();
    state->packed = kernel.packed;
    state->kernel = kernel.executor->prepared_kernel();
    state->format = winner.which.kernel.format->name;
    state->variant = winner.which.kernel.variant->name;
    state->detail = winner.record.detail.value_or("");
  });
  return state;
}

}  // namespace spbench
