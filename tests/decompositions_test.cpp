// TTMc, Tucker, CP-APR and non-negative CP in the benchmark. tests/python/test_decompositions.py
// compares their answers with NumPy's, pyttb's and TensorLy's.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <string>
#include <vector>

#include "base/json_value.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

void run_kernels_of(Op id, const Matrix& tensor, Problem problem, const char* flags) {
  const Operation& op = find_operation(id);
  const Compiler compiler(test_compiler(flags));
  op.normalize(problem);
  op.primitive->fit_to(problem, tensor.sizes);
  for (const KernelChoice& kernel : own_kernels(SparseKind::tensor)) {
    if (!op.is_done_by(*kernel.variant)) continue;
    Case which{&op, kernel, problem, Reorder::none, {{"iterations", "2"}}};
    if (kernel.variant->serial) which.problem.threads = 1;
    run_on(tensor, which, compiler);
  }
}

Json records_of(const Sandbox& box, const std::string& arguments) {
  const Outcome outcome = box.run("--emit json --variant reference --threads 1 " + arguments);
  INFO(outcome.err);
  REQUIRE(outcome.code == 0);
  return Json::parse(outcome.out)["results"];
}

}  // namespace

TEST_CASE("every TTMc kernel is right for each order, core, type and width of vector") {
  const auto check = [](const std::vector<Index>& sizes, Index entries, const Problem& problem,
                        const char* flags) {
    INFO(fmt::format("{}", fmt::join(sizes, "x")));
    const Value value = [&](Random& random) {
      return problem.threads == 2 ? fmt::format("{}", random.real()) : small_count(random);
    };
    run_kernels_of(Op::ttmc, matrix_of(skewed_lines(sizes, entries, value)), problem, flags);
  };
  check({300, 2, 70}, 3000, {.k = 10, .threads = 2}, "");
  check({24, 70000}, 3000, {.k = 37, .threads = 3, .cache_bytes = tiny_caches()},
        "-O0 -DSPBENCH_VECTOR_BYTES=16");
  check({6, 90, 1, 40, 50}, 3000,
        {.k = 7, .index_width = IndexWidth::bits64, .threads = 5, .core = {2, 7, 1, 3, 1}}, "-O0");
  check({3, 3, 3, 3, 3, 3, 3, 3}, 500, {.k = 2, .threads = 3, .output_mode = 6}, "-O0");
  check({5, 4, 3}, 2, {.k = 2, .threads = 4}, "-O0");
  // Its slices are long enough to be summed in blocks.
  check({2, 3, 90000}, 40000, {.dtype = Dtype::f32, .k = 3, .threads = 2}, "-O0");
}

TEST_CASE("every kernel of CP-APR is right for each order, rank, type and width of vector") {
  if (!has_openblas()) return;
  const auto check = [](const std::vector<Index>& sizes, Index entries, const Problem& problem,
                        const char* flags) {
    INFO(fmt::format("{}", fmt::join(sizes, "x")));
    run_kernels_of(Op::cp_apr, matrix_of(skewed_lines(sizes, entries, small_count)), problem,
                   flags);
  };
  check({300, 2, 70}, 3000, {.k = 16, .threads = 2}, "");
  check({6, 900, 1, 40}, 3000,
        {.k = 3,
         .threads = 5,
         .parameters = {{"slim-tune", "fibre:1x4"}},
         .cache_bytes = {256, 2048, 0}},
        "-O0");
  check({24, 700}, 3000, {.k = 83, .threads = 3}, "-O0 -DSPBENCH_VECTOR_BYTES=16");
  check({2, 3, 90000}, 40000, {.dtype = Dtype::f32, .k = 1, .threads = 2}, "-O0");
}

TEST_CASE("TTMc's written result is the one worked out by hand") {
  // Factor entry (j, c) is j + c, both from 0. Mode 1 has two columns, and mode 3 has three.
  const Outcome outcome = Sandbox().run(
      "t.tns --core 2x1x3 --fill d --out-mode 2 --variant reference -o r.json --write-result -");
  CHECK(outcome.out ==
        "1 1 0\n1 2 0\n1 3 0\n1 4 8\n1 5 14\n1 6 20\n2 1 -32\n2 2 -48\n2 3 -64\n2 4 -46.5\n2 5 "
        "-69\n2 6 -91.5\n");
}

TEST_CASE("the options of the decompositions select their operation, and name its cases") {
  const Sandbox box;
  const auto names = [&](const std::string& arguments) {
    return box.shell("spbench run t.tns --variant slim --threads 1 --dry-run " + arguments).out;
  };
  CHECK(names("--op tucker,cp --rank 10") == "t/tucker/slim/slim/t1\nt/cp/slim/slim/t1/k=10\n");
  CHECK(names("--core 2x2x1,3x1x1") ==
        "t/ttmc/slim/slim/t1/core=2x2x1\nt/ttmc/slim/slim/t1/core=3x1x1\n");
  CHECK(names("--core 2x2x1 --iterations 3") == "t/tucker/slim/slim/t1/core=2x2x1/iterations=3\n");
  CHECK(names("--inner-iterations 3") == "t/cp-apr/slim/slim/t1/inner-iterations=3\n");
  CHECK(names("--nonnegative") == "t/cp/slim/slim/t1/nonnegative=1\n");
  for (const auto& [arguments, words] :
       {std::pair{"--core 2x2", "has 2 ranks, but the tensor has 3 modes"},
        {"--core 2,2,2", "as in 10x10x5"},
        {"--core 2x2x2 --rank 3", "leave out --rank"},
        {"--op tucker --nonnegative", "is for cp,"},
        {"--steps", "is for gcn, cp"},
        {"--op tucker --write-result m.txt", ".npz"},
        {"--op cp-apr --write-result m.npz", ".txt"}}) {
    const Outcome refused = box.run(std::string("t.tns ") + arguments);
    INFO(arguments << ": " << refused.err);
    CHECK((refused.code == 2 && has(refused.err, words)));
  }
}

TEST_CASE("a result that cannot fit, and a negative count, are skipped with the reason") {
  const Sandbox box;
  box.write("wide.tns", "900 900 900 900 1\n");
  CHECK(has(box.run("wide.tns --op ttmc --rank 900 --compact never --memory-limit 1G").out,
            "900 x 729000000 result of TTMc for mode 4 needs 4.8 TiB"));
  if (!has_openblas()) return;
  CHECK(has(box.run("t.tns --op cp-apr").out, "cannot fit the negative value -8"));
  box.write("one.tns", "1 1 2\n");
  box.write("start.txt", "ktensor\n2\n1 1\n1\n1\nmatrix\n2\n1 1\n1\nmatrix\n2\n1 1\n-3\n");
  for (const std::string op : {"--op cp-apr", "--nonnegative"})
    CHECK(has(box.run("one.tns --rank 1 --x start.txt --variant reference " + op).out,
              "a factor has the value -3"));
}

TEST_CASE("each decomposition has its history, and on request a record for each step") {
  if (!has_openblas()) return;
  const Sandbox box;
  box.write("a.tns", skewed_lines({20, 9, 30}, 600, small_count));
  const Json records =
      records_of(box, "a.tns --op tucker,cp-apr,cp --nonnegative --rank 3 --iterations 4 --steps");
  std::string ops;
  for (const Json& record : records) {
    ops += record["op"].get<std::string>() + ' ';
    CHECK(record["compute_ms"] > 0);
    if (has(record["op"], "/")) continue;
    const Json& objective = record[record["op"] == "cp-apr" ? "log_likelihood" : "fit"];
    REQUIRE(record["history"].size() == 4);
    CHECK(std::abs(record["history"][3].get<double>() / objective.get<double>() - 1) < 1e-10);
    CHECK(record["history"][0] < record["history"][3]);
  }
  CHECK(ops ==
        "tucker tucker/ttmc tucker/svd tucker/fit cp-apr cp-apr/phi cp-apr/update "
        "cp-apr/likelihood cp cp/mttkrp cp/invert cp/update cp/fit ");
}

TEST_CASE("cp-apr of rank 1 finds the product of the margins, and its records resume") {
  if (!has_openblas()) return;
  const Sandbox box;
  box.write("a.tns", "1 1 1\n1 2 3\n2 2 4\n");
  const Json record = records_of(box, "a.tns --op cp-apr --rank 1")[0];
  CHECK(std::abs(record["log_likelihood"].get<double>() - (std::log(0.5) + 7 * std::log(3.5) - 8)) <
        1e-12);

  // This start is 0 at an entry, and one iteration cannot lift it.
  const std::string zeros =
      "a.tns --op cp-apr --rank 1 --fill d --iterations 1 --variant reference -o r.json --resume";
  REQUIRE(box.run(zeros).code == 0);
  const std::string saved = box.read("r.json");
  CHECK(has(saved, "\"history\":[null]"));
  CHECK(box.run(zeros).code == 0);
  CHECK(Json::parse(box.read("r.json"))["results"] == Json::parse(saved)["results"]);
}

TEST_CASE("tucker's singular vectors by the Krylov method do not depend on the threads") {
  if (!has_openblas()) return;
  const Sandbox box;
  box.write("a.tns", skewed_lines({200, 14, 14}, 1500, small_count));
  const Outcome outcome =
      box.run("a.tns --core 2x12x12 --iterations 2 --variant csf --threads 1,3 --emit json");
  const Json records = Json::parse(outcome.out)["results"];
  CHECK(std::abs(records[0]["fit"].get<double>() - records[1]["fit"].get<double>()) < 1e-9);
}

TEST_CASE("the starter for TTMc serves tucker, and is wrong with its columns in another order") {
  if (!has_openblas()) return;
  const Sandbox box;
  const std::string starter = box.shell("spbench source --starter --op tucker").out;
  const std::string run =
      "t.tns --op ttmc,tucker --rank 2 --threads 2 --plugin mine.cpp --variant mine";
  box.write("mine.cpp", starter);
  CHECK(box.run(run).code == 0);
  box.write("mine.cpp", replace_all(starter, "mode = problem.order - 1; mode >= 0; --mode",
                                    "mode = 0; mode < problem.order; ++mode"));
  CHECK(box.run(run).code == 3);
}

}  // namespace spbench::test
