#pragma once

#include <memory>

#include "kernels/backends/backend.hpp"
#include "kernels/kernel.hpp"

namespace spbench {

/// The variant must have a script. Until the kernel goes, the `Bytes` that this thread allocates
/// are shared with its interpreter, and a call's arrays must be among them.
std::unique_ptr<Kernel> make_python_kernel(KernelParts planned, const BackendOptions& options);

}  // namespace spbench
