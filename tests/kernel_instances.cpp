// The program only embeds the kernel headers. Instantiating them here shows them to the compiler's
// warnings and to clang-tidy.
#include "formats/coo/segmented.kernel.hpp"
#include "formats/coo/serial.kernel.hpp"
#include "formats/csr/merge.kernel.hpp"
#include "formats/csr/rows.kernel.hpp"
#include "formats/slim/spmm.kernel.hpp"
#include "formats/slim/spmv.kernel.hpp"

namespace spbench::kernel {

template struct CooSerial<double, U32, 3>;
template struct CooSegmented<float, U64, 1>;
template struct CsrRows<double, U32, 19>;
template struct CsrMerge<float, U32, 4>;
template class SlimSpmv<double, U16, PlainValues<double, U8>, true, true, true>;
template class SlimSpmv<float, U8, TabledValues<float, U16>, false, false, false>;
template class SlimSpmm<double, U32, ConstantValues<double>, 8, true, true>;

}  // namespace spbench::kernel
