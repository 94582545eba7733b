#include "kernels/backends/plugin/plugin_routine.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "base/stopwatch.hpp"
#include "base/system/float_mode.hpp"
#include "base/unsupported.hpp"
#include "data/tensor/contraction.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/primitives/spgemm/spgemm.hpp"
#include "kernels/shared/mttkrp_abi.hpp"
#include "kernels/shared/sparse_result.hpp"
#include "spbench/prepare.hpp"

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

/// What needs no tensor.
spbench_problem describe_work(const Primitive& primitive, const Problem& problem) {
  spbench_problem common{};
  common.size = sizeof common;
  common.operation = primitive.plugin_form.value().code;
  common.dtype = dtype_code(problem.dtype);
  common.threads = problem.threads;
  common.layout = problem.result_by_columns() ? SPBENCH_COLUMN_MAJOR : SPBENCH_ROW_MAJOR;
  common.transpose_b = problem.transposes_operand ? 1 : 0;
  common.k = static_cast<std::int64_t>(problem.k);
  common.operand_row_step = common.result_row_step = common.k;
  common.operand_column_step = common.result_column_step = 1;
  return common;
}

/// All but the arrays and their sizes.
spbench_problem describe_case(const KernelParts& parts, const Problem& problem) {
  spbench_problem common = describe_work(parts.primitive(), problem);
  common.index_bits = static_cast<int>(parts.packed->index_bits());
  common.entries = static_cast<std::int64_t>(parts.input.matrix.nnz());
  common.values = parts.packed->arrays().back().view().data;
  return common;
}

void add_matrix(const Matrix& matrix, const Packed& csr, const Problem& problem,
                spbench_problem& target) {
  target.transpose_a = matrix.is_transposed ? 1 : 0;
  target.rows = static_cast<std::int64_t>(matrix.rows.count);
  target.columns = static_cast<std::int64_t>(matrix.columns.count);
  target.row_offsets = csr.arrays()[0].view().data;
  target.column_indices = csr.arrays()[1].view().data;
  if (problem.operand_by_columns()) {
    target.operand_row_step = 1;
    target.operand_column_step = target.columns;
  }
  if (problem.result_by_columns()) {
    target.result_row_step = 1;
    target.result_column_step = target.rows;
  }
}

void add_second_matrix(const Contraction& contraction, const Packed& pair,
                       spbench_problem& target) {
  target.values = pair.arrays()[2].view().data;
  target.other_columns = static_cast<std::int64_t>(contraction.second().columns.count);
  target.other_entries = static_cast<std::int64_t>(contraction.second().nnz());
  target.other_row_offsets = pair.arrays()[3].view().data;
  target.other_column_indices = pair.arrays()[4].view().data;
  target.other_values = pair.arrays()[5].view().data;
  target.expected_entries = static_cast<std::int64_t>(contraction.expected_entries());
}

std::vector<std::string> constants_of(const spbench_problem& problem, const Problem& asked) {
  std::vector<std::string> flags{fmt::format("-DSPBENCH_OPERATION={}", problem.operation),
                                 fmt::format("-DSPBENCH_K={}", problem.k),
                                 fmt::format("-DSPBENCH_DTYPE={}", problem.dtype),
                                 fmt::format("-DSPBENCH_INDEX_BITS={}", problem.index_bits),
                                 fmt::format("-DSPBENCH_LAYOUT={}", problem.layout),
                                 fmt::format("-DSPBENCH_TRANSPOSE_B={}", problem.transpose_b)};
  if (problem.order > 0) flags.push_back(fmt::format("-DSPBENCH_ORDER={}", problem.order));
  if (is_integer(asked.dtype)) flags.emplace_back("-fwrapv");
  for (const auto& [name, value] : asked.plugin_macros)
    flags.push_back(fmt::format("-D{}={}", name, value));
  return flags;
}

LoadedPlugin load_for(const spbench_problem& work, const Variant& variant,
                      const Primitive& primitive, const Problem& asked, const Compiler& compiler) {
  const LoadedPlugin loaded = variant.plugin->load(constants_of(work, asked), compiler);
  if ((loaded.functions->operations & work.operation) == 0)
    throw Unsupported(fmt::format("it does not do {}", primitive.name));
  return loaded;
}

template <std::size_t Size>
std::string text_in(const char (&field)[Size]) {
  return {field, strnlen(field, Size)};
}

class PluginRoutine : public Routine {
 public:
  PluginRoutine(const KernelParts& parts, const Problem& seen, const Compiler& compiler)
      : problem_(describe_case(parts, seen)) {
    if (parts.input.tensor) {
      add_tensor(*parts.input.tensor, *parts.packed);
    } else {
      add_matrix(parts.input.matrix, *parts.packed, seen, problem_);
    }
    if (parts.input.contraction)
      add_second_matrix(*parts.input.contraction, *parts.packed, problem_);
    const LoadedPlugin loaded =
        load_for(problem_, parts.variant, parts.primitive(), parts.problem(), compiler);
    if (!seen.parameter(reuse_structure_option).empty() &&
        (loaded.functions->operations & SPBENCH_SPGEMM_VALUES) == 0)
      throw Unsupported("it cannot reuse the result's structure");
    functions_ = loaded.functions;
    compile_cached = loaded.compile_cached;
    has_own_threads = loaded.has_own_threads;
  }

  ~PluginRoutine() override { PluginRoutine::release(); }
  PluginRoutine(const PluginRoutine&) = delete;
  PluginRoutine& operator=(const PluginRoutine&) = delete;

  Kernel::Analysis prepare(const kernel::Arguments& /*arguments*/) override {
    const Stopwatch time;
    plan_ = {};
    plan_.size = sizeof plan_;
    problem_.available_bytes = memory::available();
    if (functions_->prepare != nullptr) {
      heed("prepare", [&] { return functions_->prepare(&problem_, &plan_); });
    }
    is_prepared_ = true;
    Kernel::Analysis analysis{time.elapsed_ms(), text_in(plan_.detail)};
    if (plan_.format_bytes != 0) analysis.format_bytes = plan_.format_bytes;
    if (plan_.index_bits != 0) analysis.index_bits = plan_.index_bits;
    return analysis;
  }

  void release() override {
    const FloatModeGuard guard;
    if (is_prepared_ && functions_->release != nullptr) functions_->release(&plan_);
    is_prepared_ = false;
  }

  void call(const kernel::Arguments& arguments) override {
    if (problem_.operation == SPBENCH_SPGEMM) return compute(kernel::SparseResult::of(arguments));
    if (problem_.order == 0) return compute(arguments.operand, arguments.result);
    const auto& pass = *static_cast<const kernel::MttkrpPass*>(arguments.facts);
    const spbench_factors factors{sizeof factors, static_cast<std::int32_t>(pass.mode), 0,
                                  arguments.stored_operands};
    compute(&factors, arguments.result);
  }

 private:
  void add_tensor(const CooTensor& tensor, const Packed& coo) {
    for (const std::size_t mode : tensor.all_modes()) {
      mode_sizes_.push_back(static_cast<std::int64_t>(tensor.size(mode)));
      ranks_.push_back(static_cast<std::int64_t>(coo.problem().factor_width(mode)));
      indices_.push_back(coo.arrays()[mode].view().data);
    }
    problem_.order = static_cast<std::int32_t>(indices_.size());
    for (const std::size_t mode : coo.problem().output_modes(tensor.order))
      problem_.output_modes |= 1U << mode;
    problem_.mode_sizes = mode_sizes_.data();
    problem_.indices = indices_.data();
    problem_.ranks = ranks_.data();
  }

  void compute(kernel::SparseResult& result) {
    if (!result.keeps_structure)
      sparse_ = {0, 0, problem_.index_bits, problem_.index_bits, 0, nullptr, nullptr, nullptr};
    sparse_.size = sizeof sparse_;
    sparse_.keeps_structure = result.keeps_structure ? 1 : 0;
    compute(nullptr, &sparse_);
    result.offsets = sparse_.row_offsets;
    result.columns = sparse_.column_indices;
    result.values = sparse_.values;
    result.offset_bits = sparse_.offset_bits;
    result.index_bits = sparse_.index_bits;
  }

  void compute(const void* operand, void* result) {
    heed("compute", [&] { return functions_->compute(&problem_, &plan_, operand, result); });
  }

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
      reason = fmt::format("its {} returned {} without giving a reason", function, status);
    if (status == SPBENCH_DECLINED) throw Unsupported(reason);
    throw KernelError(reason);
  }

  const spbench_plugin* functions_ = nullptr;
  spbench_problem problem_;

  std::vector<std::int64_t> mode_sizes_;
  std::vector<std::int64_t> ranks_;
  std::vector<const void*> indices_;
  spbench_plan plan_{};
  spbench_sparse_result sparse_{};
  bool is_prepared_ = false;
};

}  // namespace

std::unique_ptr<Routine> plugin_routine(const KernelParts& parts, const Problem& seen,
                                        const Compiler& compiler) {
  return std::make_unique<PluginRoutine>(parts, seen, compiler);
}

void try_loading_plugin(const Variant& variant, const Primitive& primitive, Problem problem,
                        std::size_t order, const Compiler& compiler) {
  primitive.normalize(problem);
  spbench_problem work = describe_work(primitive, problem);
  work.index_bits = problem.index_width == IndexWidth::bits64 ? 64 : 32;
  work.order = static_cast<int>(order);
  load_for(work, variant, primitive, problem, compiler);
}

}  // namespace spbench
