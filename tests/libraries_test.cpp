#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"

namespace spbench::test {
namespace {

std::vector<KernelChoice> installed_libraries() {
  std::vector<KernelChoice> kernels = cpu_kernels();
  std::erase_if(kernels, [](const KernelChoice& kernel) {
    return !is_library(*kernel.variant) || kernel.variant->plugin->absence();
  });
  has_part("an outside library", !kernels.empty());
  return kernels;
}

/// Those of them that are installed. With none, the test is skipped.
std::vector<KernelChoice> libraries_among(const std::vector<std::string_view>& names) {
  std::vector<KernelChoice> kernels = installed_libraries();
  std::erase_if(kernels, [&](const KernelChoice& one) {
    return std::ranges::count(names, one.variant->name) == 0;
  });
  has_part("one of " + in_words(names), !kernels.empty());
  return kernels;
}

/// What a library's `prepare` says to a problem, which needs no arrays if it declines by the sizes.
std::string answer_to(const KernelChoice& library, const spbench_problem& problem) {
  const spbench_plugin& functions = *library.variant->plugin->load({}, shared_compiler()).functions;
  spbench_plan plan{};
  plan.size = sizeof plan;
  return functions.prepare(&problem, &plan) == SPBENCH_DECLINED ? plan.reason : "not declined";
}

}  // namespace

TEST_CASE("each library has a version, or says how to get it") {
  for (const KernelChoice& kernel : cpu_kernels()) {
    if (!is_library(*kernel.variant)) continue;
    const std::string absence = kernel.variant->plugin->absence().value_or("");
    INFO(kernel.variant->name << ": " << absence);
    CHECK((absence.empty() ? !kernel.variant->plugin->version().empty()
                           : has(absence, "build spbench again")));
    has_part(std::string(kernel.variant->name), absence.empty());
  }
}

TEST_CASE(
    "the libraries are right on empty rows and no entries, and on matrices that they thread") {
  const Value one = [](Random&) { return "1"; };
  const Rule gappy = [](Random& r, Index row) {
    return row < 9 || row > 19900 || r.below(3) == 0 ? 0 : r.below(20);
  };
  const std::vector<Matrix> matrices{
      random_matrix(20000, 900, gappy, small_count),
      random_matrix(20000, 900, gappy, one),
      random_matrix(
          900, 9, [](Random&, Index row) { return row == 500 ? 3 : 0; }, one),
      random_matrix(
          4, 4, [](Random&, Index) { return 4; }, one),
      matrix_of("1 1 5\n"),
      random_matrix(
          5, 7, [](Random&, Index) { return 0; }, one),
      matrix_of("2\n4 8\n")};
  for (const KernelChoice& library : installed_libraries()) {
    for (const Matrix& matrix : matrices) {
      for (const int threads : {1, 3}) {
        for (const Index k : {1U, 16U})
          run_on(matrix, case_of(library, Dtype::f64, k, threads), shared_compiler(), Fill::ones);
      }
    }
  }
}

TEST_CASE("a library that needs one layout is given a copy of the operand in rows") {
  const Matrix matrix = matrix_of("1 1 1\n1 2 2\n3 2 3\n3 3 5\n");
  for (const KernelChoice& library : libraries_among({"mkl", "librsb"})) {
    Case which = case_of(library, Dtype::f64, 3, 2);
    which.problem.transposes_operand = true;
    const CaseOutcome outcome = run_on(matrix, which, shared_compiler(), Fill::ones);
    CHECK(has(outcome.detail(), "operand=copied"));
    CHECK(outcome.result == Elements{3, 3, 3, 0, 0, 0, 8, 8, 8});
  }
}

TEST_CASE("GraphBLAS reports the width in which it keeps the indices") {
  const Matrix matrix = matrix_of("1 1 1\n1 2 2\n2 2 3\n");
  for (const KernelChoice& library : libraries_among({"graphblas"})) {
    const Index bytes = std::stoi(library.variant->plugin->version()) >= 10 ? 4 : 8;
    const Record record =
        run_on(matrix, case_of(library, Dtype::f64, 1, 1), shared_compiler()).record;
    CHECK(record.index_bits == 8 * bytes);
    CHECK(record.format_bytes == 6 * bytes + 3 * sizeof(double));
  }
}

TEST_CASE("a library declines what it cannot count or hold") {
  spbench_problem huge{};
  huge.size = sizeof huge;
  huge.operation = SPBENCH_SPMM;
  huge.index_bits = 32;
  huge.threads = 1;
  huge.rows = huge.entries = 1 << 28;
  huge.columns = 10;
  huge.k = huge.operand_row_step = huge.result_row_step = 16;
  huge.available_bytes = UINT64_MAX;
  spbench_problem cramped = huge;
  cramped.entries = cramped.rows = 1 << 20;
  cramped.available_bytes = 1 << 20;
  for (const KernelChoice& library : libraries_among({"mkl", "librsb", "graphblas"})) {
    if (library.variant->name == "mkl") CHECK(has(answer_to(library, huge), "--index 64"));
    if (library.variant->name == "librsb") CHECK(has(answer_to(library, huge), "32 bits"));
    CHECK(has(answer_to(library, cramped), "1 MiB is left"));
  }
}

}  // namespace spbench::test
