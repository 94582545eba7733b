#include "base/unsupported.hpp"
#include "kernels/backends/cuda/gpu_run.hpp"

namespace spbench::cuda {
namespace {

constexpr const char* no_toolkit =
    "this spbench was built without CUDA; install the CUDA toolkit, 12.4 or later, and build again";

}  // namespace

std::optional<std::string> absence(const Variant& /*variant*/) { return no_toolkit; }

void describe(Environment& /*environment*/) {}

Binary compile(const std::string& /*source*/, int /*architecture*/, bool /*uses_cache*/) {
  throw Unsupported(no_toolkit);
}

std::unique_ptr<GpuRun> make_gpu_run(const Variant& /*variant*/, const GpuMatrix& /*matrix*/,
                                     const BackendOptions& /*options*/) {
  throw Unsupported(no_toolkit);
}

}  // namespace spbench::cuda
