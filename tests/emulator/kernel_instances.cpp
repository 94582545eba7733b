// Shows the GPU's kernels to the compiler's warnings and to clang-tidy.
#include "emulator/device.hpp"
// The kernels need that first.
#include "kernels/backends/cuda/csr.kernel.hpp"
#include "kernels/backends/cuda/slim.kernel.hpp"
#include "kernels/backends/cuda/stream.kernel.hpp"

namespace spbench::gpu {

using Spmv = Product<double, 1, 1, 1, false, false>;
using Spmm = Product<float, 12, 4, 4, false, false>;

[[maybe_unused]] constexpr void (*instances[])(const Arguments&) = {
    add_carries<Spmm>,
    CsrRows<Spmm, U64, 2>::multiply,
    MergeSpmv<Spmv, U32>::multiply,
    MergeSpmm<Spmm, U32>::multiply,
    Slim<Spmv, U8, TabledValues<double, U8>, true>::multiply,
    Slim<Spmv, U16, PlainValues<double, I8>, false>::multiply,
    Slim<Spmm, U32, ConstantValues<float>, false>::multiply,
};

}  // namespace spbench::gpu
