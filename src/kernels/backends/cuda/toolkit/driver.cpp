#include "kernels/backends/cuda/toolkit/driver.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "base/text.hpp"
#include "kernels/backends/cuda/abi.kernel.hpp"
#include "kernels/backends/cuda/toolkit/library.hpp"
#include "kernels/formats/problem.hpp"

#define SPBENCH_DRIVER(name, ...) \
  check_driver(SPBENCH_FUNCTION(driver_library, name)(__VA_ARGS__), #name)
#define SPBENCH_RELEASE(name, handle) \
  note_release(SPBENCH_FUNCTION(driver_library, name)(handle) == CUDA_SUCCESS, #name)
#include "base/unsupported.hpp"

namespace spbench::cuda {
namespace {

const char* failed_release = nullptr;

const Library& driver_library() {
  static const Library library("libcuda.so.1", "NVIDIA's driver did not load");
  return library;
}

void check_driver(CUresult status, const char* call) {
  if (status == CUDA_SUCCESS) return;
  const char* text = nullptr;
  const bool is_known =
      SPBENCH_FUNCTION(driver_library, cuGetErrorString)(status, &text) == CUDA_SUCCESS;
  const std::string message = fmt::format("{} failed: {} (CUDA error {})", call,
                                          is_known ? text : "unknown", static_cast<int>(status));
  if (status == CUDA_ERROR_OUT_OF_MEMORY) throw ResourceError(message);
  throw KernelError(message);
}

std::string describe_driver() {
  int version = 0;
  SPBENCH_DRIVER(cuDriverGetVersion, &version);
  const std::string cuda = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
  if (version / 1000 < CUDA_VERSION / 1000) {
    throw Unsupported(fmt::format("the driver is for {}, and spbench was built with CUDA {}", cuda,
                                  CUDA_VERSION / 1000));
  }
  std::string release;
  std::ifstream("/sys/module/nvidia/version") >> release;
  return release.empty() ? cuda : fmt::format("{}, {}", release, cuda);
}

class Event {
 public:
  Event() { SPBENCH_DRIVER(cuEventCreate, &event_, CU_EVENT_DEFAULT); }
  ~Event() { SPBENCH_RELEASE(cuEventDestroy, event_); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  void record() const { SPBENCH_DRIVER(cuEventRecord, event_, nullptr); }

  double ms_since(const Event& start) const {
    float ms = 0;
    SPBENCH_DRIVER(cuEventSynchronize, event_);
    SPBENCH_DRIVER(cuEventElapsedTime, &ms, start.event_, event_);
    return ms;
  }

 private:
  CUevent event_ = nullptr;
};

}  // namespace

Gpu::Gpu() try {
  SPBENCH_DRIVER(cuInit, 0);
  driver = describe_driver();
  SPBENCH_DRIVER(cuDeviceGet, &device_, 0);
  std::array<char, 256> text{};
  SPBENCH_DRIVER(cuDeviceGetName, text.data(), static_cast<int>(text.size()), device_);
  name = text.data();
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    SPBENCH_DRIVER(cuDeviceGetAttribute, &value, which, device_);
    return value;
  };
  architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                 attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  l2_bytes = static_cast<Index>(attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
} catch (const Error& error) {
  throw Unsupported(fmt::format("no usable GPU: {}", error.what()));
}

const Gpu& Gpu::instance() {
  static const Gpu gpu;
  return gpu;
}

void Gpu::activate() const {
  // Only a process that runs cases takes a context, since a GPU in exclusive mode has just one. The
  // primary context is the one that cuSPARSE works in.
  try {
    if (context_ == nullptr) SPBENCH_DRIVER(cuDevicePrimaryCtxRetain, &context_, device_);
  } catch (const Error& error) {
    throw Unsupported(fmt::format("no usable GPU: {}", error.what()));
  }
  try {
    SPBENCH_DRIVER(cuCtxSetCurrent, context_);
    wait_for_gpu();
    if (failed_release != nullptr) throw KernelError(fmt::format("{} failed", failed_release));
  } catch (const KernelError& error) {
    throw Unsupported(fmt::format("an earlier case left the GPU unusable: {}", error.what()));
  }
}

void require_free_memory(double bytes, std::string_view subject) {
  std::size_t free = 0;
  std::size_t total = 0;
  SPBENCH_DRIVER(cuMemGetInfo, &free, &total);
  if (bytes <= static_cast<double>(free)) return;
  throw ResourceError(fmt::format("{} needs {} of GPU memory, but only {} are free", subject,
                                  human_bytes(bytes), human_bytes(static_cast<double>(free))));
}

void wait_for_gpu() { SPBENCH_DRIVER(cuStreamSynchronize, nullptr); }

double time_on_gpu(const std::function<void()>& queue_work) {
  const Event start;
  const Event stop;
  start.record();
  queue_work();
  stop.record();
  return stop.ms_since(start);
}

void note_release(bool succeeded, const char* call) noexcept {
  if (!succeeded && failed_release == nullptr) failed_release = call;
}

// The driver refuses to allocate nothing.
DeviceBuffer::DeviceBuffer(Index bytes) : bytes_(bytes) {
  SPBENCH_DRIVER(cuMemAlloc, &pointer_, std::max<Index>(bytes, 1));
}

DeviceBuffer::~DeviceBuffer() { SPBENCH_RELEASE(cuMemFree, pointer_); }

void* DeviceBuffer::address() const { return std::bit_cast<void*>(pointer_); }

// A copy from pageable memory may return while its last piece is on the way.
void DeviceBuffer::upload(std::span<const std::byte> source) const {
  if (!source.empty()) SPBENCH_DRIVER(cuMemcpyHtoD, pointer_, source.data(), source.size());
  wait_for_gpu();
}

void DeviceBuffer::download(void* target) const {
  if (bytes_ > 0) SPBENCH_DRIVER(cuMemcpyDtoH, target, pointer_, bytes_);
}

void DeviceBuffer::fill(unsigned char value) const {
  if (bytes_ > 0) SPBENCH_DRIVER(cuMemsetD8Async, pointer_, value, bytes_, nullptr);
}

DeviceModule::DeviceModule(const std::string& cubin) {
  SPBENCH_DRIVER(cuModuleLoadData, &module_, cubin.data());
}

DeviceModule::~DeviceModule() { SPBENCH_RELEASE(cuModuleUnload, module_); }

CUfunction DeviceModule::function(const char* name) const {
  CUfunction found = nullptr;
  SPBENCH_DRIVER(cuModuleGetFunction, &found, module_, name);
  return found;
}

void launch(CUfunction function, Index threads, void* parameter) {
  const Index blocks = std::max<Index>(divide_up(threads, gpu::block_threads), 1);
  if (blocks > INT32_MAX) throw Unsupported("it needs more blocks than one launch can have");
  SPBENCH_DRIVER(cuLaunchKernel, function, static_cast<unsigned>(blocks), 1, 1, gpu::block_threads,
                 1, 1, 0, nullptr, &parameter, nullptr);
}

}  // namespace spbench::cuda
