#include "support/cases.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <set>

#include "algorithms/blas.hpp"
#include "base/choices.hpp"
#include "kernels/primitives/spmm/spmm.hpp"
#include "support/build_facts.hpp"
#include "support/catch.hpp"

namespace spbench::test {
namespace {

/// The limits that docs/rivals.md gives. spbench's own kernels have none.
bool is_claimed(const Matrix& matrix, const Case& which) {
  const Variant& variant = *which.kernel.variant;
  const Problem& problem = which.problem;
  if (!is_library(variant)) return true;
  if (variant.plugin->absence()) return false;
  if (variant.name == "eigen") return true;
  // An operand in columns may be given to it as a plain copy in rows.
  const bool must_transpose = problem.transposes_operand && !problem.operand_by_columns();
  if (must_transpose && is_complex(problem.dtype)) return false;
  return variant.name == "graphblas" ||
         (!is_integer(problem.dtype) && matrix.nnz() > 0 && !(must_transpose && problem.k > 1));
}

}  // namespace

Matrix random_matrix(Index rows, Index columns, const Rule& length, const Value& value,
                     const Rule& column, const FlattenOptions& options) {
  Random random(rows + columns);
  std::string lines;
  Index entries = 0;
  for (Index row = 0; row < rows; ++row) {
    std::set<Index> picked;
    for (const Index count = length(random, row); picked.size() < count;) {
      picked.insert(column ? column(random, row) : random.below(columns));
    }
    for (const Index j : picked) lines += fmt::format("{} {} {}\n", row + 1, j + 1, value(random));
    entries += picked.size();
  }
  FlattenOptions uncompacted = options;
  uncompacted.compaction = Compaction::never;
  return matrix_of(
      fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n{}",
                  has(value(random), " ") ? "complex" : "real", rows, columns, entries, lines),
      uncompacted);
}

std::string skewed_lines(const std::vector<Index>& sizes, Index count, const Value& value) {
  Random random(count);
  std::string text;
  for (Index i = 0; i < count; ++i) {
    for (const Index size : sizes)
      text += fmt::format("{} ", i == 0 ? size : 1 + random.below(1 + random.below(size)));
    text += value(random) + '\n';
  }
  return text;
}

std::string small_count(Random& random) { return std::to_string(1 + random.below(9)); }

std::string random_complex(Random& random) {
  return fmt::format("{} {}", random.real(), random.real());
}

Case case_of(const KernelChoice& kernel, Dtype dtype, Index k, int threads) {
  const bool is_spmv = k == 1 && find_operation(Op::spmv).is_done_by(*kernel.variant);
  return {&find_operation(is_spmv ? Op::spmv : Op::spmm),
          kernel,
          {.dtype = dtype, .k = k, .threads = kernel.variant->serial ? 1 : threads}};
}

CaseOutcome try_case(const Matrix& matrix, const Case& which, const Compiler& compiler, Fill fill) {
  const MeasureOptions options{.sampling = {.samples = 1, .warmup_calls = 0}};
  Collector collector;
  CaseOutcome outcome;
  const auto keep = [&](const CaseResult& result) {
    Entries numbers;
    result.parts[0].read({0, std::min(result.parts[0].count, batch_size)}, numbers);
    for (Index i = 0; i < numbers.size(); ++i) {
      outcome.result.emplace_back(numbers.values[i], numbers.imaginary(i));
    }
  };
  const auto operands = make_filled_operands(fill, 1);
  Bench bench{matrix, *operands, compiler, options, collector, keep};
  run_case(bench, which, {}, Probing::needed,
           [&](const std::vector<Record>& records) { outcome.record = records.front(); });
  return outcome;
}

CaseOutcome run_on(const Matrix& matrix, const Case& which, const Compiler& compiler, Fill fill) {
  CaseOutcome outcome = try_case(matrix, which, compiler, fill);
  INFO(which.kernel.variant->name << " on " << matrix.rows.count << " rows, "
                                  << name_of(which.problem.dtype) << ", k " << which.problem.k
                                  << ", threads " << which.problem.threads << ", "
                                  << outcome.detail() << ": "
                                  << outcome.record.reason.value_or(""));
  CHECK(outcome.record.status == (is_claimed(matrix, which) ? Status::ok : Status::skipped));
  return outcome;
}

const Compiler& shared_compiler() {
  static const Compiler compiler(test_compiler());
  return compiler;
}

std::vector<KernelChoice> own_kernels(SparseKind kind) {
  std::vector<KernelChoice> kernels = cpu_kernels(kind);
  std::erase_if(kernels, [](const KernelChoice& kernel) { return !kernel.variant->is_own(); });
  return kernels;
}

bool has_openblas() {
  return has_part("openblas", !libraries_of(find_operation(Op::cp)).front().absence);
}

Reference spmv_reference(const Matrix& matrix, const Problem& problem, const Bytes& operand) {
  return spmv_primitive().reference({{matrix}, problem, {&operand}, Strictness::rounding});
}

}  // namespace spbench::test
