// Intel oneMKL's inspector-executor interface: the CSR handle, a hint of very many calls, and
// `optimize`, which may convert the matrix to a format of MKL's choice. It threads with GNU OpenMP,
// so it runs on spbench's pinned team.
#include <i_malloc.h>
#include <mkl_service.h>
#include <mkl_spblas.h>

#include <functional>
#include <tuple>

#include "module.hpp"

namespace spbench::modules {
namespace {

void check(sparse_status_t status, const std::string& call) {
  if (status == SPARSE_STATUS_ALLOC_FAILED) throw std::bad_alloc();
  if (status == SPARSE_STATUS_NOT_SUPPORTED)
    throw Declined("MKL's " + call + " does not support this case");
  if (status != SPARSE_STATUS_SUCCESS) {
    throw std::runtime_error("MKL's " + call + " returned status " + std::to_string(status));
  }
}

using Handle = std::shared_ptr<sparse_matrix>;

// MKL leaves a caller's arrays as they are, though it does not declare them const.
template <class T, class Int, class Create, class Destroy>
Handle wrap(const spbench_problem& csr, Create create, Destroy destroy) {
  auto* offsets = static_cast<Int*>(const_cast<void*>(csr.row_offsets));
  sparse_matrix_t matrix = nullptr;
  check(create(&matrix, SPARSE_INDEX_BASE_ZERO, static_cast<Int>(csr.rows),
               static_cast<Int>(csr.columns), offsets, offsets + 1,
               static_cast<Int*>(const_cast<void*>(csr.column_indices)),
               static_cast<T*>(const_cast<void*>(csr.values))),
        "create_csr");
  return {matrix, destroy};
}

// The functions for one element type and one index width.
#define SPBENCH_MKL_CALLS(type, suffix)                                                   \
  std::make_tuple(mkl_sparse_##type##_create_csr##suffix, mkl_sparse_##type##_mv##suffix, \
                  mkl_sparse_##type##_mm##suffix, mkl_sparse_set_mv_hint##suffix,         \
                  mkl_sparse_set_mm_hint##suffix, mkl_sparse_optimize##suffix,            \
                  mkl_sparse_destroy##suffix)

class MklProduct {
 public:
  MklProduct(const spbench_problem& problem, spbench_plan& /*plan*/) : problem_(problem) {
    require_blas_case(problem, "MKL");
    // Enough for `optimize` to make a padded copy.
    require_memory(problem,
                   2 * static_cast<std::size_t>(problem.entries) * (element_bytes(problem) + 8),
                   "MKL");
    mkl_set_dynamic(0);
    mkl_set_num_threads(problem.threads);
    switch (problem.dtype) {
      case SPBENCH_F32: prepare(1.0F, SPBENCH_MKL_CALLS(s, ), SPBENCH_MKL_CALLS(s, _64)); break;
      case SPBENCH_C128:
        prepare(MKL_Complex16{1, 0}, SPBENCH_MKL_CALLS(z, ), SPBENCH_MKL_CALLS(z, _64));
        break;
      case SPBENCH_C64:
        prepare(MKL_Complex8{1, 0}, SPBENCH_MKL_CALLS(c, ), SPBENCH_MKL_CALLS(c, _64));
        break;
      default: prepare(1.0, SPBENCH_MKL_CALLS(d, ), SPBENCH_MKL_CALLS(d, _64));
    }
  }

  std::function<void(const void* operand, void* result)> multiply;

 private:
  template <class T, class Narrow, class Wide>
  void prepare(T one, Narrow narrow_calls, Wide wide_calls) {
    if (problem_.index_bits == 64) return prepare_with<MKL_INT64>(one, wide_calls);
    // Its 32-bit interface does not promise to address a dense matrix in more bits.
    if (std::max(problem_.rows, problem_.columns) * problem_.k > INT32_MAX) {
      throw Declined("for MKL, a dense matrix of 2^31 elements needs --index 64");
    }
    prepare_with<MKL_INT>(one, narrow_calls);
  }

  template <class Int, class T, class Calls>
  void prepare_with(T one, Calls calls) {
    const auto [create, mv, mm, hint_mv, hint_mm, optimize, destroy] = calls;
    handle_ = wrap<T, Int>(problem_, create, destroy);
    sparse_matrix_t a = handle_.get();

    constexpr auto as_is = SPARSE_OPERATION_NON_TRANSPOSE;
    constexpr matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL,
                                   SPARSE_DIAG_NON_UNIT};
    constexpr Int expected_calls = 1'000'000;
    const auto k = static_cast<Int>(problem_.k);
    const bool by_rows = problem_.layout == SPBENCH_ROW_MAJOR;
    const auto layout = by_rows ? SPARSE_LAYOUT_ROW_MAJOR : SPARSE_LAYOUT_COLUMN_MAJOR;
    const sparse_status_t hinted = k == 1 ? hint_mv(a, as_is, general, expected_calls)
                                          : hint_mm(a, as_is, general, layout, k, expected_calls);
    if (hinted != SPARSE_STATUS_NOT_SUPPORTED) {
      check(hinted, "hint");
      check(optimize(a), "optimize");
    }

    const auto ldx = static_cast<Int>(by_rows ? k : problem_.columns);
    const auto ldy = static_cast<Int>(by_rows ? k : problem_.rows);
    multiply = [=, mv = mv, mm = mm](const void* operand, void* result) {
      const auto* x = static_cast<const T*>(operand);
      auto* y = static_cast<T*>(result);
      check(k == 1 ? mv(as_is, one, a, general, x, T{}, y)
                   : mm(as_is, one, a, general, layout, x, k, ldx, T{}, y, ldy),
            "product");
    };
  }

  const spbench_problem& problem_;
  Handle handle_;
};

#define SPBENCH_MKL_SPGEMM_CALLS(type, suffix)                                      \
  std::make_tuple(mkl_sparse_##type##_create_csr##suffix, mkl_sparse_spmm##suffix,  \
                  mkl_sparse_order##suffix, mkl_sparse_##type##_export_csr##suffix, \
                  mkl_sparse_destroy##suffix)

/// MKL takes no hint for this product, and sorts the rows in a call of its own.
class MklSpgemm {
 public:
  MklSpgemm(const spbench_problem& problem, spbench_plan& /*plan*/) {
    require_blas_case(problem, "MKL");
    require_blas_case(second_of(problem), "MKL");
    require_memory(
        problem, static_cast<std::size_t>(problem.expected_entries) * (element_bytes(problem) + 8),
        "MKL");
    mkl_set_dynamic(0);
    mkl_set_num_threads(problem.threads);
    const bool is_wide = problem.index_bits == 64;
    if (problem.dtype == SPBENCH_F32) {
      is_wide ? prepare<float, MKL_INT64>(problem, SPBENCH_MKL_SPGEMM_CALLS(s, _64))
              : prepare<float, MKL_INT>(problem, SPBENCH_MKL_SPGEMM_CALLS(s, ));
    } else {
      is_wide ? prepare<double, MKL_INT64>(problem, SPBENCH_MKL_SPGEMM_CALLS(d, _64))
              : prepare<double, MKL_INT>(problem, SPBENCH_MKL_SPGEMM_CALLS(d, ));
    }
  }

  std::function<void(const void* operand, void* result)> multiply;

 private:
  template <class T, class Int, class Calls>
  void prepare(const spbench_problem& problem, Calls calls) {
    const auto [create, spmm, order, lend, destroy] = calls;
    multiply = [this, a = wrap<T, Int>(problem, create, destroy),
                b = wrap<T, Int>(second_of(problem), create, destroy), spmm = spmm, order = order,
                lend = lend, destroy = destroy](const void* /*operand*/, void* target) {
      last_.reset();
      sparse_matrix_t c = nullptr;
      check(spmm(SPARSE_OPERATION_NON_TRANSPOSE, a.get(), b.get(), &c), "spmm");
      last_.reset(c, destroy);
      check(order(c), "order");
      sparse_index_base_t base{};
      Int rows = 0;
      Int columns = 0;
      Int* starts = nullptr;
      Int* ends = nullptr;
      Int* indices = nullptr;
      T* values = nullptr;
      check(lend(c, &base, &rows, &columns, &starts, &ends, &indices, &values), "export_csr");
      if (ends != starts + 1) throw Declined("MKL's result is not CSR with one array of offsets");
      auto& result = *static_cast<spbench_sparse_result*>(target);
      result.row_offsets = starts;
      result.column_indices = indices;
      result.values = values;
    };
  }

  Handle last_;
};

/// Must come before any other call to MKL.
std::string start_mkl() {
  i_malloc = allocate;
  mkl_set_threading_layer(MKL_THREADING_GNU);
  mkl_set_interface_layer(MKL_INTERFACE_LP64);
  MKLVersion version;
  mkl_get_version(&version);
  return std::to_string(version.MajorVersion) + '.' + std::to_string(version.UpdateVersion) +
         " for " + version.Processor;
}

}  // namespace
}  // namespace spbench::modules

const spbench_plugin* spbench_get_plugin() {
  using namespace spbench::modules;
  static const std::string version = start_mkl();
  static const spbench_plugin plugin = plugin_of<MklProduct, MklSpgemm>(version.c_str());
  return &plugin;
}
