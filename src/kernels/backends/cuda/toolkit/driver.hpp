// The parts of CUDA's driver API that spbench uses. All work goes to the default stream.
#pragma once

#include <cuda.h>

#include <functional>
#include <span>
#include <string>

#include "base/index.hpp"

namespace spbench::cuda {

/// The first GPU that CUDA_VISIBLE_DEVICES leaves.
struct Gpu {
  /// Throws Unsupported if there is none, or no driver that will do.
  static const Gpu& instance();

  /// Makes it this thread's. Throws Unsupported if an earlier case has left it unusable.
  void activate() const;

  std::string name;
  std::string driver;
  int architecture = 0;  ///< 90 for sm_90.
  Index l2_bytes = 0;

 private:
  Gpu();

  CUdevice device_ = 0;
  mutable CUcontext context_ = nullptr;
};

/// Throws ResourceError, naming `subject`, unless the GPU has that much free.
void require_free_memory(double bytes, std::string_view subject);

void wait_for_gpu();

/// The milliseconds that the GPU takes for what `queue_work` launches.
double time_on_gpu(const std::function<void()>& queue_work);

/// For what a destructor releases: a failure is kept, and stops the next case.
void note_release(bool succeeded, const char* call) noexcept;

class DeviceBuffer {
 public:
  explicit DeviceBuffer(Index bytes);
  ~DeviceBuffer();
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;

  Index size() const { return bytes_; }
  /// Never null, and not for the host to read.
  void* address() const;

  void upload(std::span<const std::byte> source) const;
  void download(void* target) const;
  /// Only queues the work.
  void fill(unsigned char value) const;

 private:
  Index bytes_;
  CUdeviceptr pointer_ = 0;
};

class DeviceModule {
 public:
  explicit DeviceModule(const std::string& cubin);
  ~DeviceModule();
  DeviceModule(const DeviceModule&) = delete;
  DeviceModule& operator=(const DeviceModule&) = delete;

  CUfunction function(const char* name) const;

 private:
  CUmodule module_ = nullptr;
};

/// Queues a kernel of one parameter on at least that many threads.
void launch(CUfunction function, Index threads, void* parameter);

}  // namespace spbench::cuda
