#include <deque>

#include "kernels/backends/cuda/gpu_run.hpp"
#include "kernels/backends/cuda/toolkit/cusparse.hpp"
#include "kernels/backends/cuda/toolkit/nvrtc.hpp"
#include "kernels/backends/cuda/toolkit/streamer.hpp"
#include "kernels/backends/cuda/variants.hpp"
#include "spbench/prepare.hpp"

namespace spbench::cuda {
namespace {

/// All of a run but the product itself.
class GpuCase : public GpuRun {
 public:
  GpuCase(const GpuMatrix& matrix, const BackendOptions& options)
      : matrix_(matrix), uses_cache_(options.uses_cache), streamer_(uses_cache_) {
    const Workspace needs = matrix.workspace();
    const double dense_bytes = (needs.operand_rows + needs.result_rows) *
                               static_cast<double>(matrix.problem().row_bytes());
    require_free_memory(
        matrix.bytes() + dense_bytes + needs.scratch_bytes +
            (options.sampling.cold ? static_cast<double>(Streamer::filler_bytes()) : 0),
        "the case");
    arguments_.operand_rows = static_cast<Index>(needs.operand_rows);
    arguments_.result_rows = static_cast<Index>(needs.result_rows);
    arguments_.units = matrix.launch().units;
    arguments_.cut_rows = matrix.cut_row_count();
  }

  void upload_matrix() override {
    for (const FormatArray& array : matrix_.arrays()) {
      const DeviceBuffer& copy = arrays_.emplace_back(array.contents().size());
      copy.upload(array.contents());
      arguments_.arrays[arrays_.size() - 1] = copy.address();
    }
  }

  void assemble() override {
    const Index row_bytes = matrix_.problem().row_bytes();
    arguments_.operand = operand_.emplace(arguments_.operand_rows * row_bytes).address();
    arguments_.result = result_.emplace(arguments_.result_rows * row_bytes).address();
    arguments_.carries =
        carries_.emplace(static_cast<Index>(matrix_.workspace().scratch_bytes)).address();
    poison();
  }

  void upload_operand(const void* operand) override {
    operand_->upload({static_cast<const std::byte*>(operand), operand_->size()});
  }

  // Not NaNs, which a library may fairly multiply by its beta of 0.
  void poison() override {
    constexpr unsigned char huge = 0x7b;
    result_->fill(huge);
    carries_->fill(huge);
    wait_for_gpu();
  }

  double time_calls(Index calls) override {
    return time_on_gpu([&] {
      for (Index i = 0; i < calls; ++i) queue_call();
    });
  }

  void download_result(void* result) override { result_->download(result); }

  double time_streaming(Index calls, Index operand_bytes) override {
    std::vector<Stream> streams;
    for (const DeviceBuffer& array : arrays_) streams.push_back({array.address(), array.size()});
    streams.push_back({operand_->address(), operand_bytes});
    streams.push_back({result_->address(), result_->size(), true});
    return time_on_gpu([&] {
      for (Index i = 0; i < calls; ++i) streamer_.queue_pass(streams);
    });
  }

  double evict() override { return streamer_.queue_eviction(); }

 protected:
  virtual void queue_call() = 0;

  const GpuMatrix& matrix() const { return matrix_; }
  bool uses_cache() const { return uses_cache_; }
  gpu::Arguments& arguments() { return arguments_; }
  const DeviceBuffer& result() const { return *result_; }

 private:
  const GpuMatrix& matrix_;
  bool uses_cache_;
  Streamer streamer_;
  std::deque<DeviceBuffer> arrays_;
  std::optional<DeviceBuffer> operand_;
  std::optional<DeviceBuffer> result_;
  std::optional<DeviceBuffer> carries_;
  gpu::Arguments arguments_{};
};

class OwnKernel : public GpuCase {
 public:
  using GpuCase::GpuCase;

  std::optional<bool> compile() override {
    const Binary binary =
        cuda::compile(matrix().source(), Gpu::instance().architecture, uses_cache());
    module_.emplace(binary.cubin);
    multiply_ = module_->function("spbench_multiply");
    add_carries_ = module_->function("spbench_add_carries");
    return binary.cached;
  }

  std::vector<std::string> algorithms() const override { return {}; }
  void prepare(const std::string& /*algorithm*/) override {}

 private:
  void queue_call() override {
    if (launch_.clears_result) result().fill(0);
    launch(multiply_, launch_.units * launch_.threads_a_unit, &arguments());
    if (arguments().cut_rows > 0)
      launch(add_carries_, arguments().cut_rows * gpu::warp_lanes, &arguments());
  }

  Launch launch_ = matrix().launch();
  std::optional<DeviceModule> module_;
  CUfunction multiply_ = nullptr;
  CUfunction add_carries_ = nullptr;
};

class CusparseCase : public GpuCase {
 public:
  using GpuCase::GpuCase;

  std::optional<bool> compile() override { return std::nullopt; }

  std::vector<std::string> algorithms() const override {
    return cusparse_algorithms(matrix().problem());
  }
  void prepare(const std::string& algorithm) override {
    product_.emplace(matrix(), arguments(), algorithm);
  }

 private:
  void queue_call() override { product_->call(); }

  std::optional<CusparseProduct> product_;
};

}  // namespace

std::optional<std::string> absence(const Variant& variant) {
  try {
    require_architecture(Gpu::instance().architecture);
    if (is_cusparse(variant)) cusparse_version();
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

void describe(Environment& environment) {
  try {
    environment.gpu = Gpu::instance().name;
    environment.gpu_driver = Gpu::instance().driver;
    environment.libraries.emplace("nvrtc", nvrtc_version());
    environment.libraries.emplace("cusparse", cusparse_version());
  } catch (const Error&) {
    // The cases that it stops will give the reason.
  }
}

std::unique_ptr<GpuRun> make_gpu_run(const Variant& variant, const GpuMatrix& matrix,
                                     const BackendOptions& options) {
  Gpu::instance().activate();
  if (is_cusparse(variant)) return std::make_unique<CusparseCase>(matrix, options);
  return std::make_unique<OwnKernel>(matrix, options);
}

}  // namespace spbench::cuda
