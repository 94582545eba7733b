// Eigen's sparse products, on a row-major map of the CSR, which is the form that it threads.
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
#include <cstdio>

namespace {

using Value = SPBENCH_VALUE;
using Index = SPBENCH_INDEX;

using Sparse = Eigen::SparseMatrix<Value, Eigen::RowMajor, Index>;

Eigen::Map<const Sparse> map_csr(int64_t rows, int64_t columns, int64_t entries,
                                 const void* offsets, const void* indices, const void* values) {
  return {rows,
          columns,
          entries,
          static_cast<const Index*>(offsets),
          static_cast<const Index*>(indices),
          static_cast<const Value*>(values)};
}

Eigen::Map<const Sparse> matrix_of(const spbench_problem& problem) {
  return map_csr(problem.rows, problem.columns, problem.entries, problem.row_offsets,
                 problem.column_indices, problem.values);
}

#if SPBENCH_OPERATION == SPBENCH_SPGEMM

// It sorts the rows by transposing the result twice, and its arrays grow by doubling.
int prepare(const spbench_problem* problem, spbench_plan* plan) {
  const auto entries = static_cast<uint64_t>(problem->expected_entries);
  if (3 * entries * (sizeof(Value) + sizeof(Index)) > problem->available_bytes) {
    std::snprintf(plan->reason, sizeof plan->reason,
                  "Eigen has no room for its copies of the result");
    return SPBENCH_DECLINED;
  }
  plan->state = new Sparse;
  return SPBENCH_OK;
}

// Eigen has no threads for this product.
int compute(const spbench_problem* problem, spbench_plan* plan, const void* /*operand*/,
            void* target) {
  Sparse& c = *static_cast<Sparse*>(plan->state);
  Sparse().swap(c);
  c = matrix_of(*problem) * map_csr(problem->columns, problem->other_columns,
                                    problem->other_entries, problem->other_row_offsets,
                                    problem->other_column_indices, problem->other_values);
  c.makeCompressed();
  auto& result = *static_cast<spbench_sparse_result*>(target);
  result.row_offsets = c.outerIndexPtr();
  result.column_indices = c.innerIndexPtr();
  result.values = c.valuePtr();
  return SPBENCH_OK;
}

void release(spbench_plan* plan) { delete static_cast<Sparse*>(plan->state); }

#else

constexpr decltype(spbench_plugin::prepare) prepare = nullptr;
constexpr decltype(spbench_plugin::release) release = nullptr;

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
  const auto a = matrix_of(*problem);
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

#endif

}  // namespace

const spbench_plugin* spbench_get_plugin() {
  static const spbench_plugin plugin{
      sizeof plugin, SPBENCH_PLUGIN_VERSION, SPBENCH_OPERATION, nullptr, prepare, compute, release};
  return &plugin;
}
