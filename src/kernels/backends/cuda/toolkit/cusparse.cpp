#include "kernels/backends/cuda/toolkit/cusparse.hpp"

#include <cusparse.h>
#include <fmt/format.h>

#include <map>

#include "kernels/backends/cuda/toolkit/library.hpp"

#define SPBENCH_CUSPARSE(name, ...) \
  check_cusparse(SPBENCH_FUNCTION(cusparse_library, name)(__VA_ARGS__), #name)
// The three calls of a product differ only in their last argument, and `invoke` has the others.
#define SPBENCH_INVOKE(name, last) \
  check_cusparse(invoke(SPBENCH_FUNCTION(cusparse_library, name), last), #name)
#define SPBENCH_OWNED(descriptor, destroy)                                                 \
  std::shared_ptr<std::remove_pointer_t<decltype(descriptor)>>(descriptor, [](auto* own) { \
    const auto status = SPBENCH_FUNCTION(cusparse_library, destroy)(own);                  \
    note_release(status == CUSPARSE_STATUS_SUCCESS, #destroy);                             \
  })
#include "base/unsupported.hpp"

namespace spbench::cuda {
namespace {

constexpr auto as_it_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

std::map<std::string, cusparseSpMVAlg_t> spmv_algorithms() {
  return {{"csr_alg1", CUSPARSE_SPMV_CSR_ALG1}, {"csr_alg2", CUSPARSE_SPMV_CSR_ALG2}};
}

std::map<std::string, cusparseSpMMAlg_t> spmm_algorithms() {
  return {{"csr_alg1", CUSPARSE_SPMM_CSR_ALG1},
          {"csr_alg2", CUSPARSE_SPMM_CSR_ALG2},
          {"csr_alg3", CUSPARSE_SPMM_CSR_ALG3}};
}

const Library& cusparse_library() {
  static const Library library(fmt::format("libcusparse.so.{}", CUSPARSE_VER_MAJOR),
                               "cuSPARSE did not load; put the CUDA toolkit on LD_LIBRARY_PATH");
  return library;
}

void check_cusparse(cusparseStatus_t status, const char* call) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  const std::string message = fmt::format(
      "{} failed: {}", call, SPBENCH_FUNCTION(cusparse_library, cusparseGetErrorString)(status));
  if (status == CUSPARSE_STATUS_ALLOC_FAILED) throw ResourceError(message);
  if (status == CUSPARSE_STATUS_NOT_SUPPORTED || status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES)
    throw Unsupported(message);
  throw KernelError(message);
}

/// One for the process, so that no case pays for starting the library.
cusparseHandle_t handle() {
  static auto* const made = [] {
    Gpu::instance().activate();
    cusparseHandle_t fresh = nullptr;
    SPBENCH_CUSPARSE(cusparseCreate, &fresh);
    return fresh;
  }();
  return made;
}

/// The element type, with its 1 and 0.
struct Scalars {
  cudaDataType type;
  const void* one;
  const void* zero;
};

Scalars scalars_of(Dtype dtype) {
  static constexpr std::pair doubles{1.0, 0.0};
  static constexpr std::pair floats{1.0F, 0.0F};
  if (dtype == Dtype::f32) return {CUDA_R_32F, &floats.first, &floats.second};
  return {CUDA_R_64F, &doubles.first, &doubles.second};
}

std::int64_t as_extent(Index count) { return static_cast<std::int64_t>(count); }

// Preprocessing binds a workspace to the descriptor, so each algorithm gets its own.
auto describe_csr(const GpuMatrix& packed, const gpu::Arguments& arguments) {
  const Matrix& matrix = packed.matrix();
  const auto index = packed.index_bits() == 32 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
  cusparseConstSpMatDescr_t csr = nullptr;
  SPBENCH_CUSPARSE(cusparseCreateConstCsr, &csr, as_extent(matrix.rows.count),
                   as_extent(matrix.columns.count), as_extent(matrix.nnz()), arguments.arrays[1],
                   arguments.arrays[2], arguments.arrays[3], index, index, CUSPARSE_INDEX_BASE_ZERO,
                   scalars_of(packed.problem().dtype).type);
  return SPBENCH_OWNED(csr, cusparseDestroySpMat);
}

auto describe_vector(Index size, const void* values, const Problem& problem) {
  cusparseDnVecDescr_t vector = nullptr;
  SPBENCH_CUSPARSE(cusparseCreateDnVec, &vector, as_extent(size), const_cast<void*>(values),
                   scalars_of(problem.dtype).type);
  return SPBENCH_OWNED(vector, cusparseDestroyDnVec);
}

auto describe_dense(Index rows, Index columns, const void* values, const Problem& problem) {
  const bool by_rows = problem.layout == Layout::row;
  cusparseDnMatDescr_t dense = nullptr;
  SPBENCH_CUSPARSE(cusparseCreateDnMat, &dense, as_extent(rows), as_extent(columns),
                   as_extent(by_rows ? columns : rows), const_cast<void*>(values),
                   scalars_of(problem.dtype).type,
                   by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  return SPBENCH_OWNED(dense, cusparseDestroyDnMat);
}

}  // namespace

std::string cusparse_version() {
  // Not cusparseGetVersion, whose handle would take a context on the GPU.
  const auto part = [](libraryPropertyType which) {
    int number = 0;
    SPBENCH_CUSPARSE(cusparseGetProperty, which, &number);
    return number;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

std::vector<std::string> cusparse_algorithms(const Problem& problem) {
  const auto names_of = [](const auto& algorithms) {
    std::vector<std::string> names;
    for (const auto& [name, algorithm] : algorithms) names.push_back(name);
    return names;
  };
  return problem.k == 1 ? names_of(spmv_algorithms()) : names_of(spmm_algorithms());
}

CusparseProduct::CusparseProduct(const GpuMatrix& matrix, const gpu::Arguments& arguments,
                                 const std::string& algorithm) {
  if (matrix.matrix().nnz() == 0) throw Unsupported("cuSPARSE is not run on an empty matrix");
  if (matrix.problem().k == 1) {
    prepare_spmv(matrix, arguments, algorithm);
  } else {
    prepare_spmm(matrix, arguments, algorithm);
  }
  wait_for_gpu();
}

void* CusparseProduct::allocate_workspace(std::size_t bytes) {
  require_free_memory(static_cast<double>(bytes), "cuSPARSE's workspace");
  return workspace_.emplace(bytes).address();
}

void CusparseProduct::prepare_spmv(const GpuMatrix& matrix, const gpu::Arguments& arguments,
                                   const std::string& algorithm) {
  const Problem& problem = matrix.problem();
  const auto invoke = [a = describe_csr(matrix, arguments),
                       x = describe_vector(arguments.operand_rows, arguments.operand, problem),
                       y = describe_vector(arguments.result_rows, arguments.result, problem),
                       scalars = scalars_of(problem.dtype),
                       method = spmv_algorithms().at(algorithm)](auto function, auto* last) {
    return function(handle(), as_it_is, scalars.one, a.get(), x.get(), scalars.zero, y.get(),
                    scalars.type, method, last);
  };
  std::size_t bytes = 0;
  SPBENCH_INVOKE(cusparseSpMV_bufferSize, &bytes);
  void* workspace = allocate_workspace(bytes);
  SPBENCH_INVOKE(cusparseSpMV_preprocess, workspace);
  call_ = [=] { SPBENCH_INVOKE(cusparseSpMV, workspace); };
}

void CusparseProduct::prepare_spmm(const GpuMatrix& matrix, const gpu::Arguments& arguments,
                                   const std::string& algorithm) {
  const Problem& problem = matrix.problem();
  const bool transposes = problem.transposes_operand;
  const Index rows = arguments.operand_rows;
  const auto invoke =
      [a = describe_csr(matrix, arguments),
       x = describe_dense(transposes ? problem.k : rows, transposes ? rows : problem.k,
                          arguments.operand, problem),
       y = describe_dense(arguments.result_rows, problem.k, arguments.result, problem),
       of_x = transposes ? CUSPARSE_OPERATION_TRANSPOSE : as_it_is,
       scalars = scalars_of(problem.dtype),
       method = spmm_algorithms().at(algorithm)](auto function, auto* last) {
        return function(handle(), as_it_is, of_x, scalars.one, a.get(), x.get(), scalars.zero,
                        y.get(), scalars.type, method, last);
      };
  std::size_t bytes = 0;
  SPBENCH_INVOKE(cusparseSpMM_bufferSize, &bytes);
  void* workspace = allocate_workspace(bytes);
  SPBENCH_INVOKE(cusparseSpMM_preprocess, workspace);
  call_ = [=] { SPBENCH_INVOKE(cusparseSpMM, workspace); };
}

}  // namespace spbench::cuda
