#include "kernels/kernel.hpp"

#include <stdexcept>

#include "base/interruption.hpp"
#include "kernels/backends/backend.hpp"

namespace spbench {

std::string KernelParts::detail() const {
  std::string own = packed->detail();
  if (!entry.copies_operand(problem())) return own;
  return own + (own.empty() ? "" : " ") + "operand=copied";
}

void Kernel::repeat(std::span<const Call> calls, Index count) {
  for (Index turn = 0; turn < count; ++turn) {
    for (const Call& call : calls) (*this)(call);
  }
}

OwnTiming Kernel::time_itself(const Call& /*call*/) {
  throw std::logic_error("this kernel has no clock");
}

KernelParts plan_kernel(const Variant& variant, const Primitive& primitive,
                        const SparseInput& input, const Problem& problem, const Team& team) {
  const KernelEntry& entry = *variant.kernel_for(primitive);
  return {variant, entry, input, entry.plan(input, problem, team)};
}

PendingKernel::PendingKernel(KernelParts planned, const Compiler& compiler) {
  const Backend& backend = backend_for(planned.variant.device);
  kernel_ = backend.make_kernel(std::move(planned), {});
  // With both policies, it waits for `finish` if no thread can be started.
  const std::launch policy = kernel_->packed->knows_code_from_plan()
                                 ? std::launch::async | std::launch::deferred
                                 : std::launch::deferred;
  compiled_ = std::async(policy, [kernel = kernel_, &compiler, token = own_stop_token()] {
    own_stop_token() = token;
    kernel->compile(compiler);
  });
  kernel_->pack(backend.host_threads(kernel_->problem(), Binding::none).pin());
}

std::shared_ptr<Kernel> PendingKernel::finish() {
  compiled_.get();
  const Backend& backend = backend_for(kernel_->variant.device);
  kernel_->assemble(backend.host_threads(kernel_->problem(), Binding::none).pin());
  return kernel_;
}

}  // namespace spbench
