#include "kernels/backends/cuda/cuda_backend.hpp"

#include <exception>
#include <map>

#include "base/stopwatch.hpp"
#include "base/system/parallel.hpp"
#include "base/timing/sampling.hpp"
#include "base/timing/statistics.hpp"
#include "kernels/backends/cuda/gpu_run.hpp"
#include "kernels/registry.hpp"

namespace spbench {
namespace {

/// Every planner of a GPU variant makes one.
const cuda::GpuMatrix& on_gpu(const Packed& packed) {
  return dynamic_cast<const cuda::GpuMatrix&>(packed);
}

class GpuKernel : public Kernel {
 public:
  GpuKernel(KernelParts parts, const BackendOptions& options)
      : Kernel(std::move(parts)),
        sampling_(options.sampling),
        gpu_(cuda::make_gpu_run(variant, on_gpu(*packed), options)) {}

  void pack(const Team& team) override {
    Kernel::pack(team);
    gpu_->upload_matrix();
  }

  Compilation compile(const Compiler& /*compiler*/) override { return {gpu_->compile()}; }
  void assemble(const Team& /*team*/) override { gpu_->assemble(); }

  /// Each algorithm is tried in the case's own state of the cache. Only the winner's analysis is
  /// charged.
  Analysis analyse(const Call& example) override {
    gpu_->upload_operand(example.operands.back());
    SamplingOptions brief = sampling_;
    brief.min_seconds /= 8;
    if (brief.samples) brief.samples = std::min(*brief.samples, 2 * fewest_samples_for_interval);
    brief.warmup_calls = 1;
    const Evict evict = sampling_.cold ? [this] { return gpu_->evict(); } : Evict();
    const auto calls = [&](Index count) { return gpu_->time_calls(count); };
    std::multimap<double, std::string> by_time;
    std::exception_ptr refusal;
    for (const std::string& algorithm : gpu_->algorithms()) {
      try {
        gpu_->prepare(algorithm);
        by_time.emplace(summarize(take_samples(calls, brief, evict).ms).median, algorithm);
      } catch (const Error&) {
        // cuSPARSE refuses a size past 2^31 with several statuses. If the fault has broken the GPU,
        // the calls that follow fail too.
        refusal = std::current_exception();
      }
    }
    if (by_time.empty() && refusal) std::rethrow_exception(refusal);
    if (by_time.empty()) return {};
    const Stopwatch time;
    gpu_->prepare(by_time.begin()->second);
    Analysis analysis{time.elapsed_ms(), "algorithm=" + by_time.begin()->second};
    gpu_->poison();
    return analysis;
  }

  void operator()(const Call& call) override {
    gpu_->upload_operand(call.operands.back());
    gpu_->time_calls(1);
    gpu_->download_result(call.result);
  }

  // A call's download overwrites all of the host's result.
  void poison(const Team& /*team*/, Bytes& /*result*/) override { gpu_->poison(); }
  void unload() override { gpu_.reset(); }
  cuda::GpuRun* gpu_run() const override { return gpu_.get(); }

 private:
  SamplingOptions sampling_;
  std::unique_ptr<cuda::GpuRun> gpu_;
};

class CudaBackend : public Backend {
 public:
  std::optional<std::string> obstacle_to(const Variant& variant,
                                         const Compiler& /*compiler*/) const override {
    return cuda::absence(variant);
  }

  void describe(Environment& environment) const override { cuda::describe(environment); }

  CaseThreads host_threads(const Problem& /*problem*/, Binding /*binding*/) const override {
    return {worker_count(), Binding::none};
  }

  std::unique_ptr<Kernel> make_kernel(KernelParts planned,
                                      const BackendOptions& options) const override {
    return std::make_unique<GpuKernel>(std::move(planned), options);
  }

  std::string source(const KernelParts& parts) const override {
    return on_gpu(*parts.packed).source();
  }
};

}  // namespace

const Backend& cuda_backend() {
  static const CudaBackend backend;
  return backend;
}

}  // namespace spbench
