#include <fmt/format.h>

#include "base/choices.hpp"
#include "base/json_value.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

/// Its rows end inside, at and far beyond the kernel's blocks.
Matrix ragged_matrix(Dtype dtype) {
  return random_matrix(
      700, 1301,
      [](Random& r, Index row) {
        if (row < 2) return Index{512};
        return row == 90 ? 1250 : row > 680 || r.below(2) == 0 ? 0 : r.below(7);
      },
      is_complex(dtype) ? random_complex : small_count);
}

void run_mul_kernels(const Matrix& matrix, const Problem& problem, const Compiler& compiler) {
  for (const KernelChoice& kernel : own_kernels()) {
    if (!find_operation(Op::mul).is_done_by(*kernel.variant)) continue;
    Case which{&find_operation(Op::mul), kernel, problem};
    if (kernel.variant->serial) which.problem.threads = 1;
    run_on(matrix, which, compiler);
  }
}

std::string mul_result(const std::string& arguments) {
  const Sandbox box;
  box.write("a", "1 1 2\n1 3 4\n2 2 -1\n");
  box.write("row", "10\n20\n30\n");
  box.write("column", "10\n20\n");
  box.write("full", "1 1 5\n1 2 6\n1 3 7\n2 2 8\n");
  const Outcome outcome =
      box.run("a --op mul --variant rows -o /dev/null --write-result - " + arguments);
  return outcome.code == 0 ? outcome.out : outcome.err;
}

}  // namespace

TEST_CASE("mul is right in every type, index width and broadcast") {
  const Compiler compiler(test_compiler("-O0"));
  for (const auto& [type_name, dtype] : choices(Dtype{})) {
    const Matrix matrix = ragged_matrix(dtype);
    for (const auto& [name, broadcast] : choices(Broadcast{})) {
      for (const bool is_wide : {false, true}) {
        INFO("broadcast " << name << ", wide " << is_wide);
        Problem problem{.dtype = dtype, .threads = is_wide ? 3 : 2};
        problem.parameters["broadcast"] = name;
        problem.index_width = is_wide ? IndexWidth::bits64 : IndexWidth::bits32;
        problem.transposes_operand = is_wide;
        problem.cache_bytes = is_wide ? vast_caches() : tiny_caches();
        run_mul_kernels(matrix, problem, compiler);
      }
    }
  }
}

TEST_CASE("mul is right in every vector width, by columns, and with more threads than entries") {
  const std::vector matrices{ragged_matrix(Dtype::f32), matrix_of("2 3 5\n"),
                             random_matrix(
                                 4, 4, [](Random&, Index) { return 0; }, small_count)};
  for (const int bytes : {16, 32, 64}) {
    const Compiler compiler(test_compiler(fmt::format("-DSPBENCH_VECTOR_BYTES={}", bytes)));
    for (const auto& [name, broadcast] : choices(Broadcast{})) {
      Problem problem{.dtype = Dtype::f32, .threads = 7};
      problem.parameters["broadcast"] = name;
      problem.layout = Layout::column;
      problem.cache_bytes = {1, 1, 1};
      for (const Matrix& matrix : matrices) run_mul_kernels(matrix, problem, compiler);
    }
  }
}

TEST_CASE("a column scales the few long rows among many short ones") {
  const Compiler compiler(test_compiler("-O0"));
  for (const Dtype dtype : {Dtype::f64, Dtype::i16, Dtype::c64}) {
    for (const Index lengths : {Index{2}, Index{4}}) {
      const Matrix matrix = random_matrix(
          2000, 700, [=](Random& r, Index row) { return row == 90 ? 600 : r.below(lengths); },
          is_complex(dtype) ? random_complex : small_count);
      Problem problem{.dtype = dtype, .threads = 3};
      problem.parameters["broadcast"] = "col";
      run_mul_kernels(matrix, problem, compiler);
    }
  }
}

TEST_CASE("a vector scales every row, or every column, and the pattern stays") {
  CHECK(mul_result("--broadcast row --x row") == "1 1 20\n1 3 120\n2 2 -20\n");
  CHECK(mul_result("--broadcast col --x column") == "1 1 20\n1 3 40\n2 2 -20\n");
  for (const std::string storage : {"", " --layout col", " --transpose-b"})
    CHECK(mul_result("--x full" + storage) == "1 1 10\n1 3 28\n2 2 -8\n");
  CHECK(mul_result("--broadcast row --fill d") == "1 1 0\n1 3 8\n2 2 -1\n");
  CHECK(has(mul_result("--broadcast col --x row"), "row"));
  CHECK_FALSE(has(mul_result("--broadcast col --x row"), "1 1 20"));
}

TEST_CASE("a full operand that is too large is skipped, with the way out") {
  const Sandbox box;
  box.write("a", "1 1 2\n100000 100000 3\n");
  const std::string run = "a --op mul --variant reference --compact never --memory-limit 200M ";
  const Outcome full = box.run(run);
  CHECK(full.code == 4);
  CHECK(has(full.out, "--broadcast row or col"));
  CHECK(box.run(run + "--broadcast row").code == 0);
}

TEST_CASE("a kernel that lacks mul is left out, or skipped if it was named") {
  const Sandbox box;
  const Json sweep = Json::parse(box.run("t.tns --broadcast row --threads 1 --emit json").out);
  REQUIRE(sweep["results"].size() == 2);
  CHECK(sweep["results"][0]["name"] == "t/mul/csr/rows/t1/broadcast=row");
  for (const Json& record : sweep["results"]) CHECK(record["status"] == "ok");
  CHECK(has(box.run("t.tns --op mul --format slim").out, "it does not do mul"));
  CHECK(has(box.run("t.tns --op spmv --broadcast row").err, "--broadcast is for mul"));
}

}  // namespace spbench::test
