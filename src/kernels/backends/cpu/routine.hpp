#pragma once

#include <optional>

#include "kernels/kernel.hpp"
#include "kernels/shared/abi.hpp"

namespace spbench {

/// A loaded kernel. But for the destructor, its functions need a Team of the problem's size alive.
class Routine {
 public:
  virtual ~Routine() = default;

  /// A library's own analysis, which is part of packing. It may overwrite the result. Throws
  /// Unsupported and KernelError.
  virtual Kernel::Analysis prepare(const kernel::Arguments& /*arguments*/) { return {}; }
  /// Frees what `prepare` made, so that it may be called again.
  virtual void release() {}
  /// One whole product. Throws as `prepare` does.
  virtual void call(const kernel::Arguments& arguments) = 0;

  /// Empty if it was built beforehand.
  std::optional<bool> compile_cached;
  /// It brings a second OpenMP runtime, whose threads a Team cannot pin.
  bool has_own_threads = false;
};

}  // namespace spbench
