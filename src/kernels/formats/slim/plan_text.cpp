#include "kernels/formats/slim/plan_text.hpp"

#include <fmt/format.h>

namespace spbench::slim {
namespace {

using kernel::Stores;

std::string segmenting_word(const Plan& plan, const Matrix& matrix) {
  if (plan.segmenting == Segmenting::none) return "";
  const bool has_panels = plan.segmenting == Segmenting::panels;
  if (!plan.segments) return has_panels ? " panels=no-memory" : " repeats=no-memory";
  if (has_panels) return fmt::format(" panels={}", plan.segments->borders.size());
  const Index repeated = matrix.nnz() - plan.windows.back().first_entry;
  return fmt::format(" repeats={}%", 100 * repeated / matrix.nnz());
}

std::string stores_name(Stores stores) {
  if (stores == Stores::ordinary) return "Stores::ordinary";
  return stores == Stores::streamed ? "Stores::streamed" : "Stores::prefetched";
}

}  // namespace

std::string detail_of(const Plan& plan, const Matrix& matrix) {
  std::string words = fmt::format("values={} columns=u{}{}", plan.coding.name(),
                                  8 * plan.column_bytes, segmenting_word(plan, matrix));
  if (plan.has_bands()) words += " bands=on";
  if (plan.has_tiers()) words += " levels=on";
  if (plan.register_bytes > 0) words += " registers=on";
  if (!plan.column_order.empty()) words += " order=popular";
  if (plan.stores == Stores::streamed) words += " stream=on";
  if (plan.stores == Stores::prefetched) words += " stream=prefetched";
  if (plan.prefetching) words += " prefetch=on";
  return words;
}

KernelCode code_for(const Plan& plan, const Matrix& matrix, const Problem& problem) {
  // Work stealing costs a barrier, which only a call of many microseconds can spare. One thread
  // has nothing to steal, but then shares its compiled kernel with the other thread counts.
  const bool steals_windows =
      plan.tuning.steal.value_or(real(matrix.nnz() * problem.k) >=
                                 plan.tuning.steal_work * real(problem.cache(1) * problem.parts()));
  const std::string entries =
      fmt::format("{}, U{}, {}", plan.segments ? "Product<Case::T, Case::k>" : "Case",
                  8 * plan.column_bytes, plan.coding.kernel_type());
  KernelCode code;
  code.settings = {{"stores", stores_name(plan.stores)}, {"steals_windows", steals_windows}};
  if (problem.k == 1) {
    const std::string operand =
        plan.register_bytes > 0
            ? fmt::format("OperandInRegisters<Case::T, {}>", plan.register_bytes)
            : fmt::format("OperandInMemory<Case::T, {}>", plan.prefetching);
    code.headers = {"kernels/formats/slim/spmv.kernel.hpp"};
    code.type = fmt::format("SlimSpmv<{}, {}, Settings>", entries, operand);
    code.settings.insert(code.settings.end(), {{"reorders_columns", !plan.column_order.empty()},
                                               {"prefetches_entries", plan.prefetches_entries},
                                               {"has_bands", plan.has_bands()},
                                               {"has_tiers", plan.has_tiers()}});
  } else {
    code.headers = {"kernels/formats/slim/spmm.kernel.hpp"};
    code.type = fmt::format("SlimSpmm<{}, Settings>", entries);
    code.settings.emplace_back("prefetches", plan.prefetching);
    code.settings.emplace_back("collects_unaligned_rows", plan.collects_unaligned_rows);
  }
  if (plan.segments) {
    const bool streams = plan.tuning.stream != false && !problem.cpu.streams_slowly &&
                         problem.should_stream(matrix.rows.count, 1);
    code.headers.emplace_back("kernels/formats/slim/segments.kernel.hpp");
    code.type = fmt::format("SlimSegments<Case, {}, {}>", code.type, streams);
  }
  return code;
}

}  // namespace spbench::slim
