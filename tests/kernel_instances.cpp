// The program only embeds the kernel headers. Instantiating them here shows them to the compiler's
// warnings and to clang-tidy.
#include "bench/limits/pass.kernel.hpp"
#include "kernels/formats/alto/alto.kernel.hpp"
#include "kernels/formats/bsr/bsr.kernel.hpp"
#include "kernels/formats/coo/segmented.kernel.hpp"
#include "kernels/formats/coo/serial.kernel.hpp"
#include "kernels/formats/csc/csc.kernel.hpp"
#include "kernels/formats/csf/csf.kernel.hpp"
#include "kernels/formats/csr/features.kernel.hpp"
#include "kernels/formats/csr/merge.kernel.hpp"
#include "kernels/formats/csr/rows.kernel.hpp"
#include "kernels/formats/dia/dia.kernel.hpp"
#include "kernels/formats/ell/ell.kernel.hpp"
#include "kernels/formats/hicoo/hicoo.kernel.hpp"
#include "kernels/formats/levels/levels.kernel.hpp"
#include "kernels/formats/sell/sell.kernel.hpp"
#include "kernels/formats/slim/segments.kernel.hpp"
#include "kernels/formats/slim/spmm.kernel.hpp"
#include "kernels/formats/slim/spmv.kernel.hpp"
#include "kernels/formats/tensor_coo/coo.kernel.hpp"
#include "kernels/formats/tensor_slim/poisson.kernel.hpp"
#include "kernels/formats/tensor_slim/slim.kernel.hpp"
#include "kernels/primitives/mul/mul.kernel.hpp"
#include "kernels/primitives/sddmm/rows.kernel.hpp"
#include "kernels/primitives/sddmm/slim.kernel.hpp"
#include "kernels/primitives/spgemm/slim.kernel.hpp"
#include "kernels/primitives/ttmc/chain.kernel.hpp"
#include "kernels/shared/dense_copy.hpp"

namespace spbench::kernel {

/// Has the members of every kernel's settings and of a layout, all on or all off.
template <bool On, MulOperand Operand = MulOperand::full>
struct All {
  static constexpr bool result_by_columns = On;
  static constexpr bool operand_by_columns = On;
  static constexpr bool operand_is_conjugated = On;
  static constexpr bool streams = On;
  static constexpr bool prefetches = On;
  static constexpr bool collects_unaligned_rows = On;
  static constexpr bool prefetches_entries = On;
  static constexpr bool steals_windows = On;
  static constexpr bool reorders_columns = On;
  static constexpr bool has_bands = On;
  static constexpr bool has_tiers = On;
  static constexpr Stores stores = On ? Stores::streamed : Stores::prefetched;
  static constexpr bool is_sorted = On;
  static constexpr bool has_offsets = On;
  static constexpr bool conjugates = On;
  static constexpr MulOperand operand = Operand;
  static constexpr Size reach = On ? 2 : 64;
  static constexpr bool stages_values = On;
  static constexpr bool marks_as_it_sums = On;
  static constexpr bool has_runs = Operand == MulOperand::row;
  static constexpr bool has_compact_sums = Operand == MulOperand::row;
  static constexpr int order = 3;
  static constexpr U64 output_modes = 0b101;
  static constexpr U64 locked_modes = On ? 0b100 : 0;
  static constexpr U64 prefetched_modes = On ? 0b110 : 0;
};

using RealSpmv = Product<double, 1>;
using RealSpmm = Product<float, 19>;
using AdjointSpmm = Product<Complex<float>, 3, All<true>>;

using ThreeLevels = Tree<U32, 0, Level<0, U32>, Level<1, U32>, Level<2, U32>>;
using Gathering = FibreCursor<RealSpmm, UnitValues, 0, 1, 0b011, 0b101, 1, 2, 4>;
using Scattering = FibreCursor<RealSpmm, TabledValues<float, U8>, 2, 6, 0b001, 0, 1, 2, 2>;

[[maybe_unused]] constexpr Phases instances[] = {
    CooSerial<RealSpmm, U32>::phases,
    CooSegmented<RealSpmv, U64>::phases,
    after_copying_operand<AdjointSpmm>(CsrRows<Product<Complex<float>, 3>, U32>::phases),
    {{copy_result<AdjointSpmm>}},
    CsrMerge<RealSpmm, U32>::phases,
    CsrFeatures<AdjointSpmm, U32, 2>::phases,
    CscByRows<RealSpmm, U32, true>::phases,
    CscByColumns<RealSpmv, U32>::phases,
    Ell<RealSpmv, U32, 8, true>::phases,
    Sell<RealSpmv, U32, 6, All<true>>::phases,
    Sell<RealSpmm, U32, 8, All<false>>::phases,
    Bsr<RealSpmv, U32, 3, 2, false>::phases,
    Bsr<RealSpmm, U32, 2, 2, false>::phases,
    Dia<RealSpmv, U32, 32, true>::phases,
    Dia<RealSpmm, U32, 1, false>::phases,
    SlimSpmv<RealSpmv, U16, PlainValues<double, U8>, OperandInMemory<double, true>,
             All<true>>::phases,
    SlimSpmv<Product<float, 1>, U8, TabledValues<float, U16>,
             OperandInRegisters<float, 2 * vector_bytes>, All<false>>::phases,
    SlimSpmm<RealSpmm, U16, TabledValues<float, U8>, All<false>>::phases,
    SlimSegments<RealSpmm, SlimSpmm<RealSpmm, U32, ConstantValues<float>, All<true>>, true>::phases,
    Pass<U16, 128>::phases,
    Mul<RealSpmv, U32, All<true>>::phases,
    Mul<RealSpmv, U64, All<false, MulOperand::row>>::phases,
    Mul<AdjointSpmm, U32, All<true, MulOperand::column>>::phases,
    SlimSpgemm<ProductRows<double, double, U32, U16, float, All<true>>, All<true>>::phases,
    SlimSpgemm<ProductRows<U16, U16, U64, U8, U16, All<false>>, All<false>>::phases,
    SlimSpgemm<ProductRows<float, double, U32, U32, float, All<false, MulOperand::row>>,
               All<false>>::phases,
    SddmmRows<RealSpmm, U32>::phases,
    SddmmSlim<RealSpmm, U8, U16, PlainValues<float, U8>, All<true>>::phases,
    SharedMttkrp<RealSpmm, CooWalk<RealSpmm, U32, All<true>>, All<true>>::phases,
    SharedMttkrp<RealSpmv, HicooWalk<RealSpmv, U64, All<false>>, All<false>>::phases,
    SharedMttkrp<RealSpmv, AltoWalk<RealSpmv, U32, All<true>, 0b1001, 0b10, 0b110100>,
                 All<true>>::phases,
    SharedMttkrp<RealSpmv, CsfWalk<CsfMttkrp<RealSpmv, All<true>, ThreeLevels>>, All<true>>::phases,
    SharedMttkrp<RealSpmm, CsfWalk<CsfPoisson<RealSpmm, All<true>, ThreeLevels>>,
                 All<true>>::phases,
    CountedTasks<FibreWalk<Gathering>, FibreWalk<Scattering>>::phases,
    CountedTasks<PoissonFibreWalk<Gathering>, PoissonFibreWalk<Scattering>>::phases,
    CountedTasks<ChainWalk<float, UnitValues, ThreeLevels, 0b010, 2, 3, 5>,
                 ChainWalk<double, PlainValues<double, U8>,
                           Tree<U64, 7, Level<1, U8>, Level<3, U16>, Level<0, U32>, Level<2, U8>>,
                           0, 2, 3, 5, 19>>::phases,
};

template struct Levels<RealSpmv, U32, 1>;
template double dense_dot(Span, const double*, const double*);
template double sparse_dot(Span, const double*, const U32*, const double*);

}  // namespace spbench::kernel
