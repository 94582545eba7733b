// A kernel is a callable that computes one primitive from one packed input. Our own kernels, the
// libraries, the plugins and the GPU's kernels all have this form:
//
//     const auto kernel = prepare_kernel(plan_kernel(variant, primitive, ...), compiler);
//     (*kernel)({factors, result, mode});
#pragma once

#include <future>

#include "kernels/jit/compiler.hpp"
#include "kernels/own_timing.hpp"
#include "kernels/primitive.hpp"

namespace spbench {
namespace cuda {
class GpuRun;
}

/// All that may vary from one call to the next.
struct Call {
  std::span<const void* const> operands;  ///< In the order of the primitive's slots.
  void* result;                           ///< All of it is overwritten.
  std::size_t mode = 0;                   ///< The output mode, if the primitive has one.
};

/// What a kernel is made from. The variant must outlive it.
struct KernelParts {
  const Variant& variant;
  const KernelEntry& entry;
  SparseInput input;
  std::shared_ptr<Packed> packed;

  const Primitive& primitive() const { return *entry.primitive; }
  const Problem& problem() const { return packed->problem(); }
  /// Once it is packed: the choices made, as "values=u8 columns=u16".
  std::string detail() const;
};

/// It takes one call at a time. Its functions throw KernelError, ResourceError and Unsupported.
class Kernel : public KernelParts {
 public:
  struct Compilation {
    std::optional<bool> was_cached;  ///< Empty if the kernel was built beforehand.
    bool has_own_threads = false;    ///< It brings an OpenMP runtime that a Team cannot pin.
  };

  /// What a library reports of its own analysis, which counts as packing.
  struct Analysis {
    double ms = 0;
    std::string detail{};
    std::optional<Index> format_bytes{};
    std::optional<int> index_bits{};

    // A script has these phases inside its analysis.
    double compile_ms = 0;
    double assemble_ms = 0;
    bool times_itself = false;  ///< It takes no calls but `time_itself`.
  };

  explicit Kernel(KernelParts parts) : KernelParts(std::move(parts)) {}
  virtual ~Kernel() = default;

  // The steps that prepare it, in their order. They are apart so that each can be timed.

  virtual void pack(const Team& team) { packed->pack(team); }
  virtual Compilation compile(const Compiler& compiler) = 0;
  /// Splits the work, and allocates the scratch space.
  virtual void assemble(const Team& team) = 0;
  /// Only a library or a plugin needs this. It may try several ways, with calls like this one.
  virtual Analysis analyse(const Call& example) = 0;

  /// A call includes starting and joining the threads, as it does in any library.
  virtual void operator()(const Call& call) = 0;
  /// Makes all the calls in turn, `count` times. They must be the same as in the last `repeat`,
  /// with the same elements in their operands, unless a single call has come in between.
  virtual void repeat(std::span<const Call> calls, Index count);

  /// Brings a sparse result from the kernel's own process, if it has one.
  virtual void fetch(const Call& /*call*/) {}
  /// For a rival whose analysis says so. The operands are its start.
  virtual OwnTiming time_itself(const Call& call);
  /// The most memory that its own process has used, if it has one.
  virtual Index peak_bytes_elsewhere() { return 0; }

  /// Fills a result and the scratch space with NaNs or unlikely numbers, so that a skipped element
  /// shows. Each thread takes the part that it will write, which places it on a NUMA machine.
  virtual void poison(const Team& team, Bytes& result) = 0;

  /// Frees all that a plugin or a device holds for it. It takes no calls afterwards.
  virtual void unload() = 0;

  /// For calls that leave their arrays on the GPU. It is null on the CPU.
  virtual cuda::GpuRun* gpu_run() const { return nullptr; }
};

/// A floating-point number that is made of this byte is a NaN.
inline unsigned char poison_byte(Dtype dtype) { return is_integer(dtype) ? 0xa5 : 0xff; }

/// Plans the variant's kernel for the primitive, which it must have.
KernelParts plan_kernel(const Variant& variant, const Primitive& primitive,
                        const SparseInput& input, const Problem& problem, const Team& team);

/// Takes one of our own kernels through all the steps. It is packed once this is made, and a format
/// that allows it is compiled meanwhile and afterwards, on another thread.
class PendingKernel {
 public:
  /// The compiler must outlive the object.
  PendingKernel(KernelParts planned, const Compiler& compiler);

  const std::shared_ptr<Kernel>& kernel() const { return kernel_; }
  /// Makes the kernel ready for calls, and returns it.
  std::shared_ptr<Kernel> finish();

 private:
  std::shared_ptr<Kernel> kernel_;
  std::future<void> compiled_;
};

/// The same, at once.
inline std::shared_ptr<Kernel> prepare_kernel(KernelParts planned, const Compiler& compiler) {
  return PendingKernel(std::move(planned), compiler).finish();
}

}  // namespace spbench
