// Eigen's sparse-dense product, on a row-major map of the CSR, which is the form that it threads.
// Eigen is headers only, so this is compiled for each case, with the flags of spbench's own kernels
// and k as a fixed size.
#include <spbench/plugin.h>

// These halve the time to compile. Eigen's SpMV is a scalar loop, so it loses nothing by them.
#define EIGEN_NO_IO
#if SPBENCH_K == 1
#define EIGEN_DONT_VECTORIZE
#endif

#include <Eigen/SparseCore>
#include <algorithm>

namespace {

using Value = SPBENCH_VALUE;
using Index = SPBENCH_INDEX;

// Eigen advises fixed sizes only for small ones.
constexpr int k = SPBENCH_K >= 1 && SPBENCH_K <= 128 ? SPBENCH_K : Eigen::Dynamic;
constexpr bool result_by_columns = SPBENCH_LAYOUT == SPBENCH_COLUMN_MAJOR;
constexpr bool operand_by_columns = result_by_columns != (SPBENCH_TRANSPOSE_B != 0);

template <bool ByColumns>
using Dense = Eigen::Matrix<Value, Eigen::Dynamic, k,
                            ByColumns || k == 1 ? Eigen::ColMajor : Eigen::RowMajor>;

// An assignment would zero the result on one thread, and then add the product on all.
void zero_in_parallel(Value* result, int64_t count, int threads) {
  constexpr int64_t worth_threading = 20000;
#pragma omp parallel for num_threads(threads) if (count > worth_threading)
  for (int part = 0; part < threads; ++part) {
    std::fill(result + count * part / threads, result + count * (part + 1) / threads, Value{});
  }
}

int compute(const spbench_problem* problem, spbench_plan* /*plan*/, const void* operand,
            void* result) {
  Eigen::setNbThreads(problem->threads);
  const Eigen::Map<const Eigen::SparseMatrix<Value, Eigen::RowMajor, Index>> a(
      problem->rows, problem->columns, problem->entries,
      static_cast<const Index*>(problem->row_offsets),
      static_cast<const Index*>(problem->column_indices),
      static_cast<const Value*>(problem->values));
  const Eigen::Map<const Dense<operand_by_columns>, Eigen::Aligned64> x(
      static_cast<const Value*>(operand), problem->columns, problem->k);
  Eigen::Map<Dense<result_by_columns>, Eigen::Aligned64> y(static_cast<Value*>(result),
                                                           problem->rows, problem->k);

  zero_in_parallel(y.data(), y.size(), problem->threads);
  if constexpr (SPBENCH_TRANSPOSE_B != 0) {
    y.noalias() += a * x.conjugate();
  } else {
    y.noalias() += a * x;
  }
  return SPBENCH_OK;
}

}  // namespace

const spbench_plugin* spbench_get_plugin() {
  static const spbench_plugin plugin{
      sizeof plugin, SPBENCH_PLUGIN_VERSION, SPBENCH_SPMV | SPBENCH_SPMM, nullptr, nullptr, compute,
      nullptr};
  return &plugin;
}
