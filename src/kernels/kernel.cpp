#include "kernels/kernel.hpp"

#include <stdexcept>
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

std::shared_ptr<Kernel> prepare_kernel(KernelParts planned, const Compiler& compiler) {
  const Backend& backend = backend_for(planned.variant.device);
  const CaseThreads threads = backend.host_threads(planned.problem(), Binding::none);
  std::shared_ptr<Kernel> kernel = backend.make_kernel(std::move(planned), {});
  kernel->pack(threads.pin());
  kernel->compile(compiler);
  kernel->assemble(threads.pin());
  return kernel;
}

}  // namespace spbench
