// librsb's recursive sparse blocks, built in place on huge pages. With SPBENCH_LIBRSB_TUNING=1 its
// auto-tuner instead searches for the best subdivision, which takes some thousand calls' time.
#include <rsb-config.h>
#include <rsb.h>

#include <array>
#include <complex>

#include "module.hpp"

namespace spbench::modules {
namespace {

void check(rsb_err_t status, const char* call) {
  if (status == RSB_ERR_NO_ERROR) return;
  if (status == RSB_ERR_ENOMEM) throw std::bad_alloc();
  std::array<char, 200> text{};
  rsb_strerror_r(status, text.data(), text.size());
  throw std::runtime_error(std::string(call) + ": " + text.data());
}

/// librsb sizes itself for OpenMP's thread count when it starts, so each case starts it afresh.
struct Started {
  explicit Started(rsb_int_t threads) {
    check(rsb_lib_init(RSB_NULL_INIT_OPTIONS), "rsb_lib_init");
    check(rsb_lib_set_opt(RSB_IO_WANT_EXECUTING_THREADS, &threads), "rsb_lib_set_opt");
  }
  ~Started() { rsb_lib_exit(RSB_NULL_EXIT_OPTIONS); }
  Started(const Started&) = delete;
  Started& operator=(const Started&) = delete;
};

rsb_type_t type_code(const spbench_problem& problem) {
  switch (problem.dtype) {
    case SPBENCH_F32: return RSB_NUMERICAL_TYPE_FLOAT;
    case SPBENCH_C128: return RSB_NUMERICAL_TYPE_DOUBLE_COMPLEX;
    case SPBENCH_C64: return RSB_NUMERICAL_TYPE_FLOAT_COMPLEX;
    default: return RSB_NUMERICAL_TYPE_DOUBLE;
  }
}

const spbench_problem& accepted(const spbench_problem& problem) {
  require_blas_case(problem, "librsb");
  if (problem.entries > RSB_MAX_MATRIX_NNZ ||
      std::max(problem.rows, problem.columns) * problem.k > RSB_MAX_MATRIX_DIM) {
    throw Declined(
        "the case is too large for librsb, which counts entries and dense elements in 32 bits");
  }
  if (problem.threads > RSB_CONST_MAX_SUPPORTED_THREADS) {
    throw Declined("this librsb takes up to " + std::to_string(RSB_CONST_MAX_SUPPORTED_THREADS) +
                   " threads");
  }
  return problem;
}

class RsbProduct {
 public:
  RsbProduct(const spbench_problem& problem, spbench_plan& plan)
      : started_(accepted(problem).threads),
        k_(static_cast<int>(problem.k)),
        by_rows_(k_ > 1 && problem.layout == SPBENCH_ROW_MAJOR),
        ldx_(by_rows_ ? k_ : static_cast<int>(problem.columns)),
        ldy_(by_rows_ ? k_ : static_cast<int>(problem.rows)),
        is_single_(problem.dtype == SPBENCH_F32 || problem.dtype == SPBENCH_C64) {
    const char* setting = std::getenv("SPBENCH_LIBRSB_TUNING");
    const bool tunes = setting != nullptr && std::string(setting) == "1";
    const int64_t capacity = std::max({problem.entries, problem.rows + 1, problem.columns + 1});
    const std::size_t copy_bytes =
        static_cast<std::size_t>(capacity) * (element_bytes(problem) + 8);
    const std::size_t dense_bytes =
        static_cast<std::size_t>((problem.rows + problem.columns) * problem.k) *
        element_bytes(problem);
    // The tuner keeps several copies, and dense matrices of its own.
    require_memory(problem, tunes ? 6 * copy_bytes + dense_bytes : 3 * copy_bytes, "librsb");

    rows_ = copy_indices<int>(problem, problem.row_offsets, problem.rows + 1, capacity);
    columns_ = copy_indices<int>(problem, problem.column_indices, problem.entries, capacity);
    values_ = copy_values(problem, problem.entries);
    const auto build = [&](auto from_csr) {
      rsb_err_t status = RSB_ERR_NO_ERROR;
      matrix_.reset(from_csr(values_.get(), rows_.get(), columns_.get(),
                             static_cast<int>(problem.entries), type_code(problem),
                             static_cast<int>(problem.rows), static_cast<int>(problem.columns), 1,
                             1, RSB_FLAG_DEFAULT_RSB_MATRIX_FLAGS, &status));
      check(status, "rsb_mtx_alloc_from_csr");
    };
    if (tunes) {
      // The tuner refuses a matrix that was built in place.
      build(rsb_mtx_alloc_from_csr_const);
      tune();
    } else {
      build(rsb_mtx_alloc_from_csr_inplace);
    }

    rsb_blk_idx_t leaves = 0;
    std::size_t bytes = 0;
    check(rsb_mtx_get_info(matrix_.get(), RSB_MIF_LEAVES_COUNT__TO__RSB_BLK_INDEX_T, &leaves),
          "rsb_mtx_get_info");
    check(rsb_mtx_get_info(matrix_.get(), RSB_MIF_INDEX_STORAGE_IN_BYTES__TO__SIZE_T, &bytes),
          "rsb_mtx_get_info");
    plan.format_bytes = bytes + static_cast<std::size_t>(problem.entries) * element_bytes(problem);
    set_text(plan.detail, "leaves=" + std::to_string(leaves) + (tunes ? " tuning=on" : ""));
  }

  void multiply(const void* operand, void* result) const {
    check(k_ == 1
              ? rsb_spmv(RSB_TRANSPOSITION_N, one(), matrix_.get(), operand, 1, &zero, result, 1)
              : rsb_spmm(RSB_TRANSPOSITION_N, one(), matrix_.get(), k_, order(), operand, ldx_,
                         &zero, result, ldy_),
          "rsb_spmm");
  }

 private:
  struct FreeMatrix {
    void operator()(rsb_mtx_t* matrix) const { rsb_mtx_free(matrix); }
  };

  // A complex number starts with its real part, so these serve the real types too.
  static constexpr std::complex<double> zero{0};
  const void* one() const {
    static constexpr std::complex<double> as_double{1};
    static constexpr std::complex<float> as_single{1};
    return is_single_ ? static_cast<const void*>(&as_single) : &as_double;
  }

  rsb_flags_t order() const {
    return by_rows_ ? RSB_FLAG_WANT_ROW_MAJOR_ORDER : RSB_FLAG_WANT_COLUMN_MAJOR_ORDER;
  }

  void tune() {
    rsb_mtx_t* best = matrix_.release();
    const rsb_err_t status =
        rsb_tune_spmm(&best, nullptr, nullptr, 0, 0, RSB_TRANSPOSITION_N, one(), nullptr, k_,
                      order(), nullptr, 0, &zero, nullptr, 0);
    matrix_.reset(best);
    check(status, "rsb_tune_spmm");
  }

  Started started_;
  int k_;
  bool by_rows_;
  int ldx_;
  int ldy_;
  bool is_single_;
  Block<int> rows_;
  Block<int> columns_;
  Block<char> values_;
  std::unique_ptr<rsb_mtx_t, FreeMatrix> matrix_;
};

}  // namespace
}  // namespace spbench::modules

const spbench_plugin* spbench_get_plugin() {
  using namespace spbench::modules;
  static const spbench_plugin plugin = plugin_of<RsbProduct>(RSB_LIBRSB_VER_STRING);
  return &plugin;
}
