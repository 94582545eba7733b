#include "backends/plugin/plugin_routine.hpp"

#include <fmt/format.h>

#include <cstring>

#include "system/float_mode.hpp"

namespace spbench {
namespace {

int dtype_code(Dtype dtype) {
  switch (dtype) {
    case Dtype::f32: return SPBENCH_F32;
    case Dtype::i64: return SPBENCH_I64;
    case Dtype::i32: return SPBENCH_I32;
    case Dtype::i16: return SPBENCH_I16;
    case Dtype::c128: return SPBENCH_C128;
    case Dtype::c64: return SPBENCH_C64;
    default: return SPBENCH_F64;
  }
}

spbench_problem describe(const PackedMatrix& csr, int operation) {
  const Matrix& matrix = csr.matrix();
  const Problem& problem = csr.problem();
  const auto rows = static_cast<std::int64_t>(matrix.rows.count);
  const auto columns = static_cast<std::int64_t>(matrix.columns.count);
  const auto k = static_cast<std::int64_t>(problem.k);
  return {.size = sizeof(spbench_problem),
          .operation = operation,
          .dtype = dtype_code(problem.dtype),
          .index_bits = static_cast<int>(csr.index_bits()),
          .threads = problem.threads,
          .layout = problem.result_by_columns() ? SPBENCH_COLUMN_MAJOR : SPBENCH_ROW_MAJOR,
          .transpose_a = matrix.is_transposed ? 1 : 0,
          .transpose_b = problem.transposes_operand ? 1 : 0,
          .reserved = 0,
          .rows = rows,
          .columns = columns,
          .entries = static_cast<std::int64_t>(matrix.nnz()),
          .k = k,
          .row_offsets = csr.arrays()[0].view().data,
          .column_indices = csr.arrays()[1].view().data,
          .values = csr.arrays()[2].view().data,
          .operand_row_step = problem.operand_by_columns() ? 1 : k,
          .operand_column_step = problem.operand_by_columns() ? columns : 1,
          .result_row_step = problem.result_by_columns() ? 1 : k,
          .result_column_step = problem.result_by_columns() ? rows : 1,
          .available_bytes = 0};
}

std::vector<std::string> constants_of(const spbench_problem& problem, Dtype dtype) {
  std::vector<std::string> flags{fmt::format("-DSPBENCH_K={}", problem.k),
                                 fmt::format("-DSPBENCH_DTYPE={}", problem.dtype),
                                 fmt::format("-DSPBENCH_INDEX_BITS={}", problem.index_bits),
                                 fmt::format("-DSPBENCH_LAYOUT={}", problem.layout),
                                 fmt::format("-DSPBENCH_TRANSPOSE_B={}", problem.transpose_b)};
  if (is_integer(dtype)) flags.emplace_back("-fwrapv");
  return flags;
}

template <std::size_t Size>
std::string text_in(const char (&field)[Size]) {
  return {field, strnlen(field, Size)};
}

class PluginRoutine : public Routine {
 public:
  PluginRoutine(const LoadedPlugin& loaded, const spbench_problem& problem)
      : functions_(*loaded.functions), problem_(problem) {
    compile_cached = loaded.compile_cached;
    has_own_threads = loaded.has_own_threads;
    plan_.size = sizeof plan_;
  }

  ~PluginRoutine() override {
    const FloatModeGuard guard;
    if (is_prepared_ && functions_.release != nullptr) functions_.release(&plan_);
  }
  PluginRoutine(const PluginRoutine&) = delete;
  PluginRoutine& operator=(const PluginRoutine&) = delete;

  void prepare() override {
    problem_.available_bytes = memory::available();
    if (functions_.prepare != nullptr) {
      heed("prepare", [&] { return functions_.prepare(&problem_, &plan_); });
    }
    is_prepared_ = true;
    detail = text_in(plan_.detail);
    if (plan_.format_bytes != 0) format_bytes = plan_.format_bytes;
  }

  void call(const kernel::Arguments& arguments) override {
    heed("compute", [&] {
      return functions_.compute(&problem_, &plan_, arguments.operand, arguments.result);
    });
  }

 private:
  template <class Call>
  void heed(const char* function, Call call) {
    int status = SPBENCH_OK;
    try {
      status = call();
    } catch (const std::exception& error) {
      throw KernelError(fmt::format("its {} threw: {}", function, error.what()));
    } catch (...) {
      throw KernelError(fmt::format("its {} threw an exception", function));
    }
    if (status == SPBENCH_OK) return;
    std::string reason = text_in(plan_.reason);
    if (reason.empty())
      reason = fmt::format("its {} returned {}, with no reason", function, status);
    if (status == SPBENCH_DECLINED) throw Unsupported(reason);
    throw KernelError(reason);
  }

  const spbench_plugin& functions_;
  spbench_problem problem_;
  spbench_plan plan_{};
  bool is_prepared_ = false;
};

}  // namespace

std::unique_ptr<Routine> plugin_routine(const Variant& variant, const PackedMatrix& csr,
                                        const Compiler& compiler) {
  const spbench_problem problem = describe(csr, variant.plugin_operation.code);
  const LoadedPlugin loaded =
      variant.plugin->load(constants_of(problem, csr.problem().dtype), compiler);
  if ((loaded.functions->operations & problem.operation) == 0) {
    throw Unsupported(fmt::format("it does not do {}", variant.plugin_operation.name));
  }
  return std::make_unique<PluginRoutine>(loaded, problem);
}

}  // namespace spbench
