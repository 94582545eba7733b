#pragma once

#include <memory>
#include <optional>

#include "kernels/backends/cuda/gpu_matrix.hpp"
#include "kernels/backends/cuda/toolkit/driver.hpp"

namespace spbench::cuda {

/// Loads and starts the library. Throws Unsupported.
std::string cusparse_version();

/// Those for CSR.
std::vector<std::string> cusparse_algorithms(const Problem& problem);

/// A product by one of those, preprocessed.
class CusparseProduct {
 public:
  /// `arguments` has plain CSR. Throws Unsupported.
  CusparseProduct(const GpuMatrix& matrix, const gpu::Arguments& arguments,
                  const std::string& algorithm);

  /// Only queues the work.
  void call() const { call_(); }

 private:
  void* allocate_workspace(std::size_t bytes);
  void prepare_spmv(const GpuMatrix& matrix, const gpu::Arguments& arguments,
                    const std::string& algorithm);
  void prepare_spmm(const GpuMatrix& matrix, const gpu::Arguments& arguments,
                    const std::string& algorithm);

  std::optional<DeviceBuffer> workspace_;
  std::function<void()> call_;  ///< Owns the descriptors.
};

}  // namespace spbench::cuda
