#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <sstream>

#include "base/json_value.hpp"
#include "data/tensor/flatten.hpp"
#include "kernels/formats/packed_tensor.hpp"
#include "kernels/primitives/mttkrp/mttkrp.hpp"
#include "support/build_facts.hpp"
#include "support/c_plugin.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

std::string real_value(Random& random) { return fmt::format("{}", random.real()); }

/// Papers, authors and words. A paper's words and counts repeat for each of its authors, except
/// that the last author of every third paper has another count for one word.
std::string authorship_lines() {
  Random random(1);
  std::string text;
  for (Index paper = 1; paper <= 60; ++paper) {
    const Index authors = paper == 7 ? 300 : 1 + random.below(4);
    const Index words = paper == 9 ? 300 : 3 + random.below(30);
    for (Index author = 0; author < authors; ++author) {
      for (Index word = 0; word < words; ++word) {
        const bool differs = paper % 3 == 0 && author + 1 == authors && word == 2;
        text += fmt::format("{} {} {} {}\n", paper, 1 + (paper * 5 + author * 7) % 311,
                            1 + (paper * 13 + word * 3) % 401, differs ? 9 : 1 + word % 3);
      }
    }
  }
  return text;
}

Case mttkrp_case(const char* variant, const Problem& problem) {
  Case which{&find_operation(Op::mttkrp), find_variant(variant, cpu_kernels(SparseKind::tensor)),
             problem};
  if (which.kernel.variant->serial) which.problem.threads = 1;
  return which;
}

void run_tensor_kernels(const Matrix& tensor, const Problem& problem, const Compiler& compiler) {
  for (const KernelChoice& kernel : own_kernels(SparseKind::tensor))
    run_on(tensor, mttkrp_case(std::string(kernel.variant->name).c_str(), problem), compiler);
}

Json mttkrp_results(const Sandbox& box, const std::string& arguments) {
  return Json::parse(box.run("t.tns --emit json " + arguments).out)["results"];
}

std::string case_names(const Sandbox& box, const std::string& arguments) {
  return replace_all(box.shell("spbench run t.tns --threads 1 --dry-run " + arguments).out, "\n",
                     " ");
}

}  // namespace

TEST_CASE("every MTTKRP kernel is right for each order, rank, type and width of vector") {
  struct Setting {
    std::vector<Index> sizes;
    Problem problem;
    const char* flags;
  };
  const std::vector<Setting> settings{
      {{300, 2, 70}, {.k = 16, .threads = 2}, ""},
      {{24, 70000},
       {.dtype = Dtype::f32,
        .k = 37,
        .threads = 3,
        .cache_bytes = tiny_caches(),
        .mode_compaction = Compaction::never},
       "-O1 -DSPBENCH_VECTOR_BYTES=16"},
      {{6, 900, 1, 40, 500},
       {.k = 3, .index_width = IndexWidth::bits64, .threads = 5, .cache_bytes = {256, 2048, 0}},
       "-O0 -U__BMI2__"},
      {{700, 30, 500}, {.k = 83, .threads = 9}, "-O1"},
      {{9, 8, 7, 6}, {.dtype = Dtype::f32, .k = 1, .threads = 1, .output_mode = 2}, "-O0"}};
  for (const auto& [sizes, problem, flags] : settings) {
    INFO(fmt::format("{}", fmt::join(sizes, "x")));
    const Value value = problem.k == 16 ? real_value : small_count;
    run_tensor_kernels(matrix_of(skewed_lines(sizes, 3000, value)), problem,
                       Compiler(test_compiler(flags)));
  }
}

TEST_CASE("MTTKRP's kernels take few entries, huge coordinates and any flattening") {
  const Compiler compiler(test_compiler("-O0"));
  run_tensor_kernels(matrix_of("5 1 4611686018427387904 nan\n5 2 3 inf\n"), {.k = 2, .threads = 4},
                     compiler);
  const Matrix turned = matrix_of(skewed_lines({30, 20, 10}, 400, small_count),
                                  {.modes = {}, .column_modes = {1}, .transpose = true});
  CHECK(run_on(turned, mttkrp_case("coo", {.k = 2, .threads = 2}), compiler).record.error < 1);
  const Matrix wide = matrix_of(skewed_lines(std::vector<Index>(7, 1000), 1200, small_count));
  const Problem one_mode{.k = 2, .threads = 2, .output_mode = 6};
  CHECK(has(run_on(wide, mttkrp_case("alto", one_mode), compiler).detail(), "bits=70"));
  run_on(wide, mttkrp_case("slim", one_mode), compiler);
}

TEST_CASE("threads take locks only where copies of the result would be large") {
  const Compiler compiler(test_compiler("-O0"));
  const Matrix tensor = matrix_of(skewed_lines({5, 3, 3000}, 4000, small_count));
  CHECK(run_on(tensor, mttkrp_case("coo", {.k = 4, .threads = 3}), compiler).detail() == "locks=3");
}

TEST_CASE("slim stores the entries of equal fibres once, and not those of nearly equal ones") {
  const Compiler compiler(test_compiler("-O0"));
  const Matrix tensor = matrix_of(authorship_lines());
  for (const auto& caches : {vast_caches(), std::vector<Index>{1 << 10, 1 << 13, 0}}) {
    const CaseOutcome outcome = run_on(
        tensor, mttkrp_case("slim", {.k = 4, .threads = 3, .cache_bytes = caches}), compiler);
    CHECK(has(outcome.detail(), "repeats="));
    CHECK(outcome.record.format_bytes < 3 * 3 * tensor.nnz());
  }
}

TEST_CASE("slim is right when equal fibres hold an infinity") {
  const std::string lines = replace_all(authorship_lines(), " 3\n", " inf\n");
  run_on(matrix_of(lines), mttkrp_case("slim", {.k = 4, .threads = 2}), shared_compiler());
}

TEST_CASE("f32 keeps its digits in a slice of very many equal terms") {
  constexpr Index side = 400;
  const auto read = [&](Range range, Entries& batch) {
    batch.resize(range.size());
    for (Index i = 0; i < range.size(); ++i) {
      batch.coordinates[0][i] = 0;
      batch.coordinates[1][i] = (range.begin + i) / 2;
      batch.coordinates[2][i] = (range.begin + i) % 2;
      batch.values[i] = 0.1;
    }
  };
  const Matrix tensor =
      flatten(gather_tensor({1, side * side, 2}, false, 2 * side * side, read), {});
  for (const KernelChoice& kernel : own_kernels(SparseKind::tensor)) {
    INFO(kernel.variant->name);
    const Case which{
        &find_operation(Op::mttkrp), kernel, {.dtype = Dtype::f32, .k = 2, .output_mode = 0}};
    const double sum = run_on(tensor, which, shared_compiler(), Fill::ones).result.at(0).real();
    CHECK(std::abs(sum / (0.2 * side * side) - 1) < 1e-4);
  }
}

TEST_CASE("slim's choices for typical tensors, and each of them forced or forbidden") {
  const Compiler compiler(test_compiler("-O0"));
  const Matrix papers = matrix_of(authorship_lines());
  const Matrix scattered = matrix_of(skewed_lines({3000, 2000, 4}, 9000, real_value));
  const auto detail = [&](const Matrix& tensor, const std::string& tuning) {
    const Problem problem{.k = 4,
                          .threads = 2,
                          .parameters = {{"slim-tune", tuning}},
                          .cache_bytes = {1 << 10, 1 << 13, 0},
                          .output_mode = 1};
    return run_on(tensor, mttkrp_case("slim", problem), compiler).detail();
  };
  CHECK(detail(papers, "auto") == "values=table8 mode2=1,2/3/tiled repeats=84%");
  CHECK(detail(scattered, "auto") == "values=f64 mode2=2/1,3");
  CHECK(detail(papers, "repeats:off+coded_values:off+tiles:off+wide_tiles:off+prefetch:off") ==
        "values=f64 mode2=1,3/2");
  CHECK(detail(papers, "repeats:on+tiles:on+wide_tiles:on+prefetch:on") ==
        "values=table8 mode2=1,2/3/tiled repeats=86%");
  CHECK(detail(scattered, "fibre:2x3+wide_tiles:on") == "values=f64 mode2=2,3/1");
}

TEST_CASE("slim gives every thread work on a mode of two indices") {
  const Matrix tensor = matrix_of(skewed_lines({2, 500, 400}, 20000, [](Random&) { return "1"; }));
  const Problem problem{.k = 4, .threads = 6, .output_mode = 0};
  const Team team(problem.threads, Binding::none);
  const Primitive& mttkrp = mttkrp_primitive();
  const KernelParts parts = plan_kernel(*mttkrp_case("slim", problem).kernel.variant, mttkrp,
                                        mttkrp.input_from(tensor, problem, team), problem, team);
  parts.packed->pack(team);
  const auto& pass = *static_cast<const kernel::MttkrpPass*>(parts.packed->facts(0));
  const auto has_work = [](const kernel::MttkrpTask& task) { return task.end > task.begin; };
  CHECK(std::count_if(pass.tasks, pass.tasks + pass.task_count, has_work) >= 6);
}

TEST_CASE("MTTKRP's written result is the one worked out by hand") {
  const Sandbox box;
  const std::string run =
      "t.tns --rank 2 --fill d --variant reference --threads 1 -o r.json --write-result - ";
  // Factor entry (j, c) is j + c, both from 0.
  CHECK(box.run(run + "--out-mode 2").out == "1 1 0\n1 2 14\n2 1 -32\n2 2 -69\n");
  CHECK(box.run(run + "--modes 1,3").out ==
        "1 1 1 9.5\n1 1 2 17\n1 2 1 0\n1 2 2 0\n1 3 1 -16\n1 3 2 -24\n"
        "3 1 1 0\n3 1 2 2\n3 2 1 0\n3 2 2 1.5\n3 3 1 -16\n3 3 2 -20\n");
  const Json record = Json::parse(box.read("r.json"))["results"][0];
  CHECK(record["rows"].is_null());
  CHECK(record["fit"].is_null());
  const double flops = record["gflops"].get<double>() * record["compute_ms"].get<double>() * 1e6;
  CHECK(std::abs(flops - 2 * 2 * 4 * 2) < 1e-6);

  box.write("long.tns", "1 900 2\n7 3 5\n");
  CHECK(box.run("long.tns --rank 1 --fill d --variant reference --threads 1 --out-mode 2 -o r.json "
                "--write-result -")
            .out == "3 1 30\n900 1 0\n");
}

TEST_CASE("the options choose MTTKRP's cases, and leave those of the matrices alone") {
  const Sandbox box;
  CHECK(case_names(box, "--rank 16") ==
        "t/mttkrp/coo/coo/t1 t/mttkrp/csf/csf/t1 t/mttkrp/slim/slim/t1 ");
  CHECK(case_names(box, "--rank 8 --format alto --out-mode each,2,all") ==
        "t/mttkrp/alto/alto/t1/k=8/out-mode=1 t/mttkrp/alto/alto/t1/k=8/out-mode=2 "
        "t/mttkrp/alto/alto/t1/k=8/out-mode=3 t/mttkrp/alto/alto/t1/k=8 ");
  CHECK(case_names(box, "--op ttv,mttkrp --format csr,csf,coo") ==
        "t/spmv/csr/rows/t1 t/spmv/coo/segmented/t1 t/mttkrp/csf/csf/t1 t/mttkrp/coo/coo/t1 ");
  CHECK(case_names(box, "--op ttm --rank 4 --variant slim") == "t/spmm/slim/slim/t1/k=4 ");
  CHECK(case_names(box, "--iterations 3 --rank 4 --variant slim") ==
        "t/cp/slim/slim/t1/iterations=3/k=4 ");
  CHECK(case_names(box, "--op spmv,mttkrp --format csr") ==
        "t/spmv/csr/rows/t1 t/mttkrp/csr/rows/t1 ");
  box.write("c.toml", "rank = [3]\nvariant = \"coo\"\n");
  CHECK(case_names(box, "--config c.toml --k 5") == "t/mttkrp/coo/coo/t1/k=5 ");
  CHECK_FALSE(has(case_names(box, "--variant all"), "csf"));

  for (const auto& [arguments, reason] : std::map<std::string, std::string>{
           {"--op spmv --format csf", "needs --op mttkrp or cp"},
           {"--op mttkrp --format csr", "a kernel for a matrix"},
           {"--op mttkrp --dtype i32 --values ones", "f64 and f32 only"},
           {"--op mttkrp --modes 2", "order 2 or more"},
           {"--op mttkrp --device cuda", "--device cpu only"},
           {"--op mttkrp --reorder rcm", "is for matrices"}}) {
    INFO(arguments);
    CHECK(has(mttkrp_results(box, "--threads 1 " + arguments)[0]["reason"], reason));
  }
  const Outcome absent = box.run("t.tns --modes 1,3 --out-mode 2");
  CHECK(absent.code == 2);
  CHECK(has(absent.err, "--out-mode names mode 2, but the modes are 1, 3"));
}

TEST_CASE("MTTKRP's cases resume, and are ranked against csf") {
  const Sandbox box;
  const std::string run = "t.tns --rank 2 --format csf,slim --threads 1 --resume -o r.json ";
  REQUIRE(box.run(run + "--out-mode 2").code == 0);
  const Json first = Json::parse(box.read("r.json"))["results"][0];
  REQUIRE(box.run(run + "--out-mode each").code == 0);
  const Json records = Json::parse(box.read("r.json"))["results"];
  CHECK(records.size() == 6);
  CHECK(records[0] == first);
  const Outcome report = box.shell("spbench report r.json -o -");
  CHECK(report.err.empty());
  CHECK(has(report.out, "over csf"));
  const std::string table =
      box.run("t.tns --rank 2 --format csf --threads 1 --out-mode 1,2 --emit table").out;
  CHECK(has(table, "k = 2 (k=2/out-mode=2)"));
  CHECK_FALSE(has(table, "the run needs"));
}

TEST_CASE("a plugin does MTTKRP, is checked, and keeps its name") {
  const Sandbox box;
  const std::string starter = box.shell("spbench source --starter --op mttkrp").out;
  box.write("csf.cpp", starter);
  const std::string run = "t.tns --rank 19 --threads 2 --emit json ";
  const Outcome displacing = box.run(run + "--format csf --plugin csf.cpp --col-modes 1");
  CHECK(outcomes_in(displacing.out) == "csf ok");
  CHECK(Json::parse(displacing.out)["results"][0]["format"] == "coo");
  CHECK(has(displacing.err, "the plugin csf runs in place of the built-in variant"));

  box.write("skips.cpp",
            replace_all(starter, "int64_t entry = 0;", "int64_t entry = factors.output_mode / 2;"));
  CHECK(has(outcomes_in(box.run(run + "--plugin skips.cpp --variant skips").out),
            "skips wrong: with an operand of small integers, for mode 3, row 1, column"));

  write_c_plugin(box, "alto.c", "RELEASE");
  CHECK(outcomes_in(box.run(run + "--op spmv,mttkrp --plugin alto.c --variant alto").out) ==
        "alto ok, alto skipped: it does not do mttkrp");
}

TEST_CASE("f32's probe finds a missing entry in a long slice") {
  const Sandbox box;
  box.shell("spbench gen --dims 2,20,20,20,20 --fill u -o long.tns");
  box.write("skips.cpp", replace_all(box.shell("spbench source --starter --op mttkrp").out,
                                     "int64_t entry = 0;", "int64_t entry = 1;"));
  CHECK(box.run("long.tns --rank 1 --out-mode 1 --dtype f32 --threads 1 --plugin skips.cpp "
                "--variant skips")
            .code == 3);
}

TEST_CASE("info counts slices and fibres, and gives the bytes that a run packs") {
  const Sandbox box;
  const Json info = Json::parse(box.shell("spbench info t.tns --emit json").out)["tensors"][0];
  CHECK(
      info["modes"][0] ==
      Json{{"mode", 1}, {"slices", 2}, {"largest_slice", 3}, {"fibres", 4}, {"longest_fibre", 1}});
  CHECK(
      info["modes"][2] ==
      Json{{"mode", 3}, {"slices", 3}, {"largest_slice", 2}, {"fibres", 3}, {"longest_fibre", 2}});
  CHECK(info["tensor_format_bytes"]["coo"] == 4 * (3 * 4 + 8));
  CHECK(info["tensor_format_bytes"]["csf"] ==
        mttkrp_results(box, "--op mttkrp --format csf --threads 1")[0]["format_bytes"]);
  CHECK(has(box.shell("spbench info t.tns").out, "longest fibre"));
  CHECK_FALSE(has(box.shell("spbench info t.tns --no-tensor-formats").out, "longest fibre"));
}

}  // namespace spbench::test
