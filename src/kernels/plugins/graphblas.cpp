// SuiteSparse:GraphBLAS at its fastest, which is to accumulate into a full matrix in place. The
// dense matrices are lent to it by pack and unpack, which move pointers and copy nothing. The
// result is lent as "iso", one 0 that stands for all, so that it need not be zeroed first.
extern "C" {
#include <GraphBLAS.h>
}

#include <array>
#include <cstring>
#include <tuple>

#include "module.hpp"

namespace spbench::modules {
namespace {

void check(GrB_Info info) {
  if (info == GrB_OUT_OF_MEMORY) throw std::bad_alloc();
#if GxB_IMPLEMENTATION_MAJOR * 100 + GxB_IMPLEMENTATION_MINOR >= 904
  if (info == GxB_JIT_ERROR)
    throw Declined("GraphBLAS could not compile its kernel for this type; set CC to a C compiler");
#endif
  if (info != GrB_SUCCESS)
    throw std::runtime_error("GraphBLAS returned status " + std::to_string(info));
}

/// From version 9 it compiles the kernels of the rarer types when they are first called, and runs
/// slow generic ones if it cannot. Its own settings name the packager's compiler, which is not
/// here. Returns false if it was built without the means to compile.
bool give_it_a_compiler() {
#if GxB_IMPLEMENTATION_MAJOR >= 9
  const char* chosen = std::getenv("CC");
  GxB_Global_Option_set_CHAR(GxB_JIT_C_COMPILER_NAME, chosen != nullptr ? chosen : "cc");
  GxB_Global_Option_set_CHAR(
      GxB_JIT_C_COMPILER_FLAGS,
      "-std=c11 -O3 -DNDEBUG -fPIC -fopenmp -fwrapv -fcx-limited-range -fno-math-errno -w");
  GxB_Global_Option_set_CHAR(GxB_JIT_C_LINKER_FLAGS, "-shared");
  GxB_Global_Option_set_CHAR(GxB_JIT_C_LIBRARIES, "-lm");
  GxB_Global_Option_set_INT32(GxB_JIT_C_CONTROL, GxB_JIT_ON);
  int32_t control = 0;
  GxB_Global_Option_get_INT32(GxB_JIT_C_CONTROL, &control);
  return control == GxB_JIT_ON;
#else
  return true;
#endif
}

/// GraphBLAS may replace an array that it was lent, but must not free it.
std::array<const void*, 2> lent_arrays{};

void free_unless_lent(void* block) {
  if (block != lent_arrays[0] && block != lent_arrays[1]) std::free(block);
}

struct Arithmetic {
  GrB_Type type;
  GrB_BinaryOp plus;
  GrB_Semiring plus_times;
};

Arithmetic arithmetic_for(const spbench_problem& problem) {
  switch (problem.dtype) {
    case SPBENCH_F32: return {GrB_FP32, GrB_PLUS_FP32, GrB_PLUS_TIMES_SEMIRING_FP32};
    // GraphBLAS wraps signed integers too, and version 10 has no built-in kernel for unsigned 32
    // bits.
    case SPBENCH_I32: return {GrB_INT32, GrB_PLUS_INT32, GrB_PLUS_TIMES_SEMIRING_INT32};
    case SPBENCH_I64: return {GrB_UINT64, GrB_PLUS_UINT64, GrB_PLUS_TIMES_SEMIRING_UINT64};
    case SPBENCH_I16: return {GrB_UINT16, GrB_PLUS_UINT16, GrB_PLUS_TIMES_SEMIRING_UINT16};
    case SPBENCH_C128: return {GxB_FC64, GxB_PLUS_FC64, GxB_PLUS_TIMES_FC64};
    case SPBENCH_C64: return {GxB_FC32, GxB_PLUS_FC32, GxB_PLUS_TIMES_FC32};
    default: return {GrB_FP64, GrB_PLUS_FP64, GrB_PLUS_TIMES_SEMIRING_FP64};
  }
}

class GrbMatrix {
 public:
  GrbMatrix(GrB_Type type, int64_t rows, int64_t columns) {
    check(GrB_Matrix_new(&handle_, type, static_cast<GrB_Index>(rows),
                         static_cast<GrB_Index>(columns)));
  }
  ~GrbMatrix() { GrB_Matrix_free(&handle_); }
  GrbMatrix(const GrbMatrix&) = delete;
  GrbMatrix& operator=(const GrbMatrix&) = delete;

  GrB_Matrix get() const { return handle_; }

 private:
  GrB_Matrix handle_ = nullptr;
};

/// A full matrix whose array comes and goes.
class Borrower : public GrbMatrix {
 public:
  Borrower(const spbench_problem& problem, int64_t rows, int64_t row_step)
      : GrbMatrix(arithmetic_for(problem).type, rows, problem.k),
        bytes_(static_cast<std::size_t>(rows * problem.k) * element_bytes(problem)),
        by_columns_(row_step == 1) {}

  std::size_t bytes() const { return bytes_; }

  void borrow(void* array, bool is_iso) const {
    check((by_columns_ ? GxB_Matrix_pack_FullC : GxB_Matrix_pack_FullR)(get(), &array, bytes_,
                                                                        is_iso, nullptr));
  }

  void* give_back() const {
    void* array = nullptr;
    GrB_Index bytes = 0;
    check((by_columns_ ? GxB_Matrix_unpack_FullC : GxB_Matrix_unpack_FullR)(get(), &array, &bytes,
                                                                            nullptr, nullptr));
    return array;
  }

 private:
  std::size_t bytes_;
  bool by_columns_;
};

/// Gives the matrix a copy of the problem's, and adds its size to the plan. Returns whether it
/// keeps one value for all the entries.
bool import_csr(const spbench_problem& problem, const GrbMatrix& matrix, spbench_plan& plan) {
  const auto entries = static_cast<std::size_t>(problem.entries);
  const std::size_t element = element_bytes(problem);
  const std::size_t offset_bytes = static_cast<std::size_t>(problem.rows + 1) * sizeof(GrB_Index);
  const std::size_t column_bytes = entries * sizeof(GrB_Index);
  const auto* values = static_cast<const char*>(problem.values);
  const bool is_iso =
      entries > 0 && std::memcmp(values, values + element, (entries - 1) * element) == 0;
  const std::size_t value_bytes = (is_iso ? 1 : entries) * element;
  [[maybe_unused]] const std::size_t earlier_bytes = plan.format_bytes;
  plan.format_bytes += offset_bytes + column_bytes + value_bytes;
  plan.index_bits = 64;
  if (entries == 0) return false;

  auto offsets =
      copy_indices<GrB_Index>(problem, problem.row_offsets, problem.rows + 1, problem.rows + 1);
  auto columns =
      copy_indices<GrB_Index>(problem, problem.column_indices, problem.entries, problem.entries);
  auto stored = copy_values(problem, is_iso ? 1 : problem.entries);
  auto [ap, aj, ax] = std::tuple<GrB_Index*, GrB_Index*, void*>(
      offsets.release(), columns.release(), stored.release());
  check(GxB_Matrix_pack_CSR(matrix.get(), &ap, &aj, &ax, offset_bytes, column_bytes, value_bytes,
                            is_iso, false, nullptr));
  check(GrB_Matrix_wait(matrix.get(), GrB_MATERIALIZE));
#if GxB_IMPLEMENTATION_MAJOR >= 10
  // From version 10 it can keep its indices in 32 bits, though pack takes them in 64.
  const auto request_bits = [&](int hint, int outcome) {
    int32_t bits = 0;
    check(GrB_Matrix_set_INT32(matrix.get(), problem.index_bits, hint));
    check(GrB_Matrix_get_INT32(matrix.get(), &bits, outcome));
    return static_cast<std::size_t>(bits);
  };
  const std::size_t offset_bits = request_bits(GxB_OFFSET_INTEGER_HINT, GxB_OFFSET_INTEGER_BITS);
  const std::size_t column_bits =
      request_bits(GxB_COLINDEX_INTEGER_HINT, GxB_COLINDEX_INTEGER_BITS);
  plan.index_bits = static_cast<int32_t>(column_bits);
  plan.format_bytes =
      earlier_bytes + (offset_bytes * offset_bits + column_bytes * column_bits) / 64 + value_bytes;
#endif
  return is_iso;
}

std::size_t imported_bytes(const spbench_problem& problem) {
  return static_cast<std::size_t>(problem.rows + 1 + problem.entries) * sizeof(GrB_Index) +
         static_cast<std::size_t>(problem.entries) * element_bytes(problem);
}

void describe(bool is_iso, spbench_plan& plan) {
  std::string detail = is_iso ? "values=iso" : "";
  if (!give_it_a_compiler()) detail += is_iso ? " jit=off" : "jit=off";
  set_text(plan.detail, detail);
}

class GraphblasProduct {
 public:
  GraphblasProduct(const spbench_problem& problem, spbench_plan& plan)
      : arithmetic_(arithmetic_for(problem)),
        element_bytes_(element_bytes(problem)),
        a_(arithmetic_.type, problem.rows, problem.columns),
        x_(problem, problem.columns, problem.operand_row_step),
        y_(problem, problem.rows, problem.result_row_step) {
    require_plain_values(problem, "GraphBLAS");
    check(GxB_Global_Option_set(GxB_GLOBAL_NTHREADS, problem.threads));
    // It may work on a transposed copy of any of the three.
    require_memory(problem, 2 * imported_bytes(problem) + x_.bytes() + y_.bytes(), "GraphBLAS");
    describe(import_csr(problem, a_, plan), plan);
  }

  void multiply(const void* operand, void* result) const {
    if (y_.bytes() == 0) return;
    std::memset(result, 0, x_.bytes() == 0 ? y_.bytes() : element_bytes_);
    if (x_.bytes() == 0) return;
    lent_arrays = {operand, result};
    x_.borrow(const_cast<void*>(operand), false);
    y_.borrow(result, true);
    check(GrB_mxm(y_.get(), nullptr, arithmetic_.plus, arithmetic_.plus_times, a_.get(), x_.get(),
                  nullptr));
    check(GrB_Matrix_wait(y_.get(), GrB_MATERIALIZE));
    free_unless_lent(x_.give_back());
    void* answer = y_.give_back();
    if (answer != result) std::memcpy(result, answer, y_.bytes());
    free_unless_lent(answer);
    lent_arrays = {};
  }

 private:
  Arithmetic arithmetic_;
  std::size_t element_bytes_;
  GrbMatrix a_;
  Borrower x_;
  Borrower y_;
};

/// Unpacking the result moves its arrays out, and sorts any rows that the product left unsorted.
class GraphblasSpgemm {
 public:
  GraphblasSpgemm(const spbench_problem& problem, spbench_plan& plan)
      : problem_(problem),
        arithmetic_(arithmetic_for(problem)),
        a_(arithmetic_.type, problem.rows, problem.columns),
        b_(arithmetic_.type, problem.columns, problem.other_columns) {
    check(GxB_Global_Option_set(GxB_GLOBAL_NTHREADS, problem.threads));
    require_memory(problem,
                   imported_bytes(problem) + imported_bytes(second_of(problem)) +
                       static_cast<std::size_t>(problem.expected_entries) *
                           (sizeof(GrB_Index) + element_bytes(problem)),
                   "GraphBLAS");
    import_csr(second_of(problem), b_, plan);
    describe(import_csr(problem, a_, plan), plan);
    GrB_Descriptor sorted = nullptr;
    check(GrB_Descriptor_new(&sorted));
    descriptor_.reset(sorted, [](GrB_Descriptor own) { GrB_Descriptor_free(&own); });
    check(GxB_Desc_set(sorted, GxB_SORT, 1));
  }

  void multiply(const void* /*operand*/, void* target) {
    last_ = {};
    const GrbMatrix c(arithmetic_.type, problem_.rows, problem_.other_columns);
    check(GrB_mxm(c.get(), nullptr, nullptr, arithmetic_.plus_times, a_.get(), b_.get(),
                  descriptor_.get()));
    GrB_Index* offsets = nullptr;
    GrB_Index* columns = nullptr;
    void* values = nullptr;
    GrB_Index bytes[3] = {};
    check(GxB_Matrix_unpack_CSR(c.get(), &offsets, &columns, &values, &bytes[0], &bytes[1],
                                &bytes[2], nullptr, nullptr, nullptr));
    last_ = {Block<void>(offsets), Block<void>(columns), Block<void>(values)};
    auto& result = *static_cast<spbench_sparse_result*>(target);
    result.offset_bits = result.index_bits = 64;
    result.row_offsets = offsets;
    result.column_indices = columns;
    result.values = values;
  }

 private:
  const spbench_problem& problem_;
  Arithmetic arithmetic_;
  GrbMatrix a_;
  GrbMatrix b_;
  std::shared_ptr<std::remove_pointer_t<GrB_Descriptor>> descriptor_;
  std::array<Block<void>, 3> last_;
};

std::string start_graphblas() {
  GxB_init(GrB_NONBLOCKING, allocate, nullptr, nullptr, free_unless_lent);
  std::array<int, 3> version{};
  GxB_Global_Option_get(GxB_LIBRARY_VERSION, version.data());
  return std::to_string(version[0]) + '.' + std::to_string(version[1]) + '.' +
         std::to_string(version[2]);
}

}  // namespace
}  // namespace spbench::modules

const spbench_plugin* spbench_get_plugin() {
  using namespace spbench::modules;
  static const std::string version = start_graphblas();
  static const spbench_plugin plugin =
      plugin_of<GraphblasProduct, GraphblasSpgemm>(version.c_str());
  return &plugin;
}
