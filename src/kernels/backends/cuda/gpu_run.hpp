// All that needs the CUDA toolkit. toolkit/ defines it, or in a build without one no_toolkit/.
// NVIDIA's libraries are loaded on first use, so the program starts without them.
#pragma once

#include <memory>
#include <optional>

#include "kernels/backends/backend.hpp"
#include "kernels/backends/cuda/gpu_matrix.hpp"
#include "kernels/formats/format.hpp"
#include "spbench/observer.hpp"

namespace spbench::cuda {

/// Why the variant cannot run on this machine, if so.
std::optional<std::string> absence(const Variant& variant);

/// Adds the GPU, its driver and the libraries, as far as they are there.
void describe(Environment& environment);

struct Binary {
  std::string cubin;
  bool cached = false;
};

/// Needs no GPU. `architecture` is 90 for sm_90. Throws KernelError, and Unsupported if there is no
/// NVRTC or it lacks that architecture.
Binary compile(const std::string& source, int architecture, bool uses_cache);

/// One case on the GPU. Each function returns once the GPU has finished, unless it says otherwise.
/// A failed call throws KernelError, or ResourceError if it was for memory.
class GpuRun {
 public:
  virtual ~GpuRun() = default;

  // The phases, in their order.
  virtual void upload_matrix() = 0;
  /// Returns whether the kernel was cached, or nothing for cuSPARSE.
  virtual std::optional<bool> compile() = 0;
  virtual void assemble() = 0;
  virtual void upload_operand(const void* operand) = 0;

  /// The ways in which it can multiply, if it has a choice.
  virtual std::vector<std::string> algorithms() const = 0;
  /// Does the analysis for one of those. Throws Unsupported if that one cannot do the case.
  virtual void prepare(const std::string& algorithm) = 0;

  /// Fills the output with huge numbers, so that a skipped element shows.
  virtual void poison() = 0;
  /// In milliseconds, between two events.
  virtual double time_calls(Index calls) = 0;
  virtual void download_result(void* result) = 0;

  /// The same for a pass that reads the matrix and so much of the operand, and writes the result.
  virtual double time_streaming(Index calls, Index operand_bytes) = 0;
  /// Only queues the flushing of L2, so that the next call is launched behind it and is not timed
  /// waiting for the host. Returns the milliseconds that a flush takes.
  virtual double evict() = 0;
};

/// The matrix need only be planned, and must outlive the run. Throws ResourceError if the GPU
/// lacks the free memory for the whole case.
std::unique_ptr<GpuRun> make_gpu_run(const Variant& variant, const GpuMatrix& matrix,
                                     const BackendOptions& options);

}  // namespace spbench::cuda
