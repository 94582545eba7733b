#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "base/choices.hpp"
#include "base/json_value.hpp"
#include "data/tensor/contraction.hpp"
#include "spbench/contract.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

Case product_case(const char* variant, Problem problem) {
  const KernelChoice kernel = find_variant(variant);
  if (kernel.variant->serial) problem.threads = 1;
  return {&find_operation(Op::spgemm), kernel, problem};
}

/// Times its transpose, it has rows that are empty, copied, compared, listed and scanned.
Matrix mixed_rows(Index rows, Index columns, const Value& value) {
  return random_matrix(
      rows, columns,
      [](Random& random, Index row) { return row % 500 == 7 ? 900 : random.below(row % 9 + 1); },
      value,
      [=](Random& random, Index row) {
        return row % 3 == 0
                   ? (row / 70 * 9 + random.below(9) + (row % 500 == 7 ? random.below(900) : 0)) %
                         columns
                   : random.below(columns);
      });
}

std::string any_real(Random& random) { return fmt::format("{}", random.real()); }

Json results_in(const Outcome& outcome) {
  INFO(outcome.err);
  REQUIRE(!outcome.out.empty());
  return Json::parse(outcome.out)["results"];
}

/// $FAULT picks its mistake. It is for the tensor "1 1 2, 1 2 3, 2 2 -3, 2 1 4.5, 3 3 1", whose
/// first two rows are orthogonal.
constexpr const char* faulty_plugin = R"(
#include <spbench/plugin.h>
#include <stdlib.h>
#include <string.h>

static int compute(const struct spbench_problem* p, struct spbench_plan* plan, const void* x, void* y) {
  static const struct { const char* name; int offsets[4], columns[6]; double values[6]; } all[] = {
      {"none", {0, 2, 4, 5}, {0, 1, 0, 1, 2}, {13, 0, 0, 29.25, 1}},
      {"dropped", {0, 1, 2, 3}, {0, 1, 2}, {13, 29.25, 1}},
      {"missing", {0, 2, 3, 4}, {0, 1, 0, 2}, {13, 0, 0, 1}},
      {"extra", {0, 3, 5, 6}, {0, 1, 2, 0, 1, 2}, {13, 0, 0, 0, 29.25, 1}},
      {"repeated", {0, 3, 5, 6}, {0, 0, 1, 0, 1, 2}, {13, 0, 0, 0, 29.25, 1}},
      {"unsorted", {0, 2, 4, 5}, {0, 1, 1, 0, 2}, {13, 0, 29.25, 0, 1}},
      {"range", {0, 2, 4, 5}, {0, 1, 0, 1, -1}, {13, 0, 0, 29.25, 1}},
      {"offsets", {0, 4, 2, 5}, {0, 1, 0, 1, 2}, {13, 0, 0, 29.25, 1}},
      {"value", {0, 2, 4, 5}, {0, 1, 0, 1, 2}, {13, 0, 0, 29.25000001, 1}},
      {"once", {0, 2, 4, 5}, {0, 1, 0, 1, 2}, {13, 0, 0, 29.25, 1}}};
  static double values[6];
  static int calls;
  struct spbench_sparse_result* result = y;
  int i = 0;
  (void)p, (void)plan, (void)x;
  while (strcmp(all[i].name, getenv("FAULT")) != 0) ++i;
  if (i != 9 || calls++ == 0) memcpy(values, all[i].values, sizeof values);
  result->row_offsets = all[i].offsets;
  result->column_indices = all[i].columns;
  result->values = values;
  return SPBENCH_OK;
}

const struct spbench_plugin* spbench_get_plugin(void) {
  static const struct spbench_plugin plugin = {sizeof plugin, 1, SPBENCH_SPGEMM, 0, 0, compute, 0};
  return &plugin;
}
)";

}  // namespace

TEST_CASE("spgemm is right in every real type, with each of slim's ways") {
  using enum Dtype;
  std::set<std::string> ways;
  const auto run = [&](const Matrix& matrix, Dtype dtype, bool is_cramped, bool reuses) {
    Problem problem{.dtype = dtype, .threads = 3};
    problem.cache_bytes = is_cramped ? tiny_caches() : vast_caches();
    problem.index_width = is_cramped ? IndexWidth::bits64 : IndexWidth::automatic;
    if (reuses) problem.parameters["reuse-structure"] = "1";
    if (dtype == i32 || dtype == f32) problem.parameters["slim-tune"] = "one_pass:off";
    const Compiler compiler(test_compiler(is_cramped ? "-O1 -DSPBENCH_VECTOR_BYTES=16" : "-O1"));
    const CaseOutcome plain = run_on(matrix, product_case("reference", problem), compiler);
    const CaseOutcome slim = run_on(matrix, product_case("slim", problem), compiler);
    CHECK(slim.record.result_nnz == plain.record.result_nnz);
    for (const std::string& word : split_words(slim.detail())) ways.insert(word);
  };
  run(mixed_rows(6000, 5000, any_real), f64, false, false);
  run(mixed_rows(6000, 5000, small_count), f64, true, true);
  run(mixed_rows(3000, 1000, any_real), f32, true, false);
  run(mixed_rows(300, 1000, small_count), i64, false, true);
  const Rule forty = [](Random&, Index) { return 40; };
  const Value large = [](Random& random) { return std::to_string(30000 + random.below(99)); };
  run(random_matrix(200, 60, forty, large), i16, false, false);
  run(random_matrix(600, 3000, forty, small_count), i32, false, false);
  run(random_matrix(
          2400, 60, [](Random&, Index) { return 6; }, small_count),
      f64, true, false);
  for (const char* way :
       {"passes=1", "passes=2", "marks=bytes", "marks=runs", "marks=bits", "sums=dense",
        "sums=compact", "values=f32", "columns=u8", "columns=u16"}) {
    INFO(way);
    CHECK(ways.contains(way));
  }
}

TEST_CASE("every kernel of spgemm takes any values, no entries, and more threads than rows") {
  const Value sometimes_odd = [](Random& r) {
    return r.below(50) > 0 ? any_real(r) : r.below(2) == 0 ? "inf" : "nan";
  };
  const Rule no_entries = [](Random&, Index) { return 0; };
  for (const Matrix& matrix : {mixed_rows(40, 1000, sometimes_odd), matrix_of("2 3 5\n"),
                               random_matrix(4, 4, no_entries, small_count)}) {
    for (const char* variant : {"rows", "balanced", "slim", "eigen", "graphblas", "mkl"})
      run_on(matrix, product_case(variant, {.threads = 7}), shared_compiler());
  }
}

TEST_CASE("slim sums f32 in f64, so ones keep counting past 2^24") {
  const Sandbox box;
  std::string lines = "1 1 4096\n";
  for (int i = 2; i <= 101; ++i) lines += fmt::format("1 {} 1\n", i);
  box.write("a", lines);
  CHECK(box.run("a --op spgemm --dtype f32 --variant slim -o /dev/null --write-result -").out ==
        "1 1 16777316\n");
}

TEST_CASE("the estimate counts the products exactly, and the entries closely") {
  const Matrix matrix = mixed_rows(6000, 5000, small_count);
  const Contraction contraction(matrix);
  std::map<Index, double> lengths;
  for (Index i = 0; i < matrix.nnz(); ++i) ++lengths[matrix.column_ids[i]];
  double products = 0;
  for (const auto& [column, length] : lengths) products += length * length;
  CHECK(contraction.products() == products);

  const Record record = run_on(matrix, product_case("reference", {}), shared_compiler()).record;
  CHECK(std::abs(contraction.expected_entries() / static_cast<double>(record.result_nnz.value()) -
                 1) < 0.2);
  CHECK(std::abs(record.gflops.value() * record.compute_ms.value() * 1e6 / (2 * products) - 1) <
        1e-9);
}

TEST_CASE("spgemm pairs the modes as asked, and writes the free ones") {
  const Sandbox box;
  box.write("a", "1 1 2\n1 2 3\n2 2 4\n");
  box.write("b", "1 3 5\n2 1 1\n2 3 -1\n");
  // Its free modes have 2^40 x 2^40 indices on each side.
  box.write("c", "1 1 2 1 3\n1099511627776 2 1 1099511627776 5\n");
  const std::map<std::string, std::string> results{
      {"a --op contract", "1 1 13\n1 2 12\n2 1 12\n2 2 16\n"},
      {"a --with-modes 1", "1 1 4\n1 2 18\n2 2 16\n"},
      {"a --op spgemm --transpose-a", "1 1 4\n1 2 6\n2 1 6\n2 2 25\n"},
      {"a --with b", "1 1 3\n1 3 7\n2 1 4\n2 3 -4\n"},
      {"a --with b --compact always --reuse-structure", "1 1 3\n1 3 7\n2 1 4\n2 3 -4\n"},
      {"a --op spgemm --col-modes 1,2", "29\n"},
      {"c --col-modes 3,2 --with-modes 2,3",
       "1 1 1099511627776 1099511627776 15\n1099511627776 1099511627776 1 1 15\n"}};
  for (const auto& [arguments, result] : results) {
    const Outcome outcome =
        box.run(arguments + " --variant reference -o /dev/null --write-result -");
    INFO(arguments << outcome.err);
    CHECK(outcome.out == result);
  }
}

TEST_CASE("modes of unequal size are an error, and a result that cannot fit is skipped") {
  const Sandbox box;
  box.write("a", "1 1 2\n2 3 4\n");
  for (const auto& [arguments, words] : std::map<std::string, std::string>{
           {"--with-modes 1",
            "has size 3, but it is paired with mode 1 of the second, which has size 2"},
           {"--with a --with-modes 1,2", "over 1 mode of the first tensor, but over 2"},
           {"--with-modes 3", "has no mode 3"},
           {"--with none.tns", "none.tns"},
           {"--with a --op spmv", "--with is for spgemm"}}) {
    const Outcome outcome = box.run("a " + arguments);
    INFO(outcome.err);
    CHECK(outcome.code == 2);
    CHECK(has(outcome.err, words));
  }

  std::string lines;
  for (int i = 0; i < 100000; ++i) lines += fmt::format("{} {} 1 1\n", 1 + i / 100, 1 + i % 100);
  box.write("wide", lines);
  const std::string run = "wide --op spgemm --variant reference --memory-limit 200M --emit json";
  const Json record = results_in(box.run(run))[0];
  CHECK(record["status"] == "skipped");
  CHECK(
      has(record["reason"].get<std::string>(), "about 1e+10 entries, from 1e+10 multiplications"));
  CHECK(has(record["reason"].get<std::string>(), "--col-modes 2,3 or --col-modes 1,3"));
  CHECK(results_in(box.run(run + " --col-modes 2,3"))[0]["result_nnz"] == 1000000);
  CHECK(Json::parse(box.shell("spbench info wide --emit json").out)["tensors"][0]["spgemm"] ==
        Json{{"products", 1e10}, {"estimated_nnz", 1e10}});
}

TEST_CASE("the check of spgemm names each fault of structure and of value") {
  const Sandbox box;
  box.write("a", "1 1 2\n1 2 3\n2 1 4.5\n2 2 -3\n3 3 1\n");
  box.write("mine.c", faulty_plugin);
  const std::map<std::string, std::string> reasons{
      {"none", ""},
      {"dropped", ""},
      {"missing", "the entry at (2, 2) is missing"},
      {"extra", "the entry at (1, 3) is extra"},
      {"repeated", "the entry at (1, 1) is repeated"},
      {"unsorted", "the entry at (2, 1) is out of order"},
      {"range", "stored row 3 has a column that is out of range"},
      {"offsets", "stored row 2 ends before it starts"},
      {"value", "the entry at (2, 2) is 29.25000001, but should be 29.25"},
      {"once", "nan, but should be"}};
  for (const auto& [fault, reason] : reasons) {
    const Json record = results_in(box.shell(
        fmt::format("export FAULT={}; {}", fault,
                    Sandbox::run_command("a --op spgemm --plugin mine.c --variant mine --threads 1 "
                                         "--emit json"))))[0];
    INFO(fault << ": " << record["reason"]);
    CHECK(record["status"] == (reason.empty() ? "ok" : "wrong"));
    if (!reason.empty()) CHECK(has(record["reason"].get<std::string>(), reason));
  }
}

TEST_CASE("the starter of spgemm reuses its structure, and a plugin that cannot is skipped") {
  const Sandbox box;
  box.write("a", "1 1 2\n1 2 3\n2 2 4\n");
  box.write("other.c", faulty_plugin);
  box.shell("spbench source --starter --op spgemm > mine.cpp; spbench source --starter > old.cpp");
  const Json records = results_in(
      box.run("a --reuse-structure --plugin mine.cpp --plugin other.c --plugin old.cpp --threads 2 "
              "--variant mine,other,old --emit json --write-result c.tns"));
  CHECK(records[0]["name"] == "a/spgemm/csr/mine/t2/reuse-structure=1");
  CHECK(box.read("c.tns") == "1 1 13\n1 2 12\n2 1 12\n2 2 16\n");
  CHECK(records[1]["reason"] == "it cannot reuse the result's structure");
  CHECK(records[2]["reason"] == "it does not do spgemm");
}

TEST_CASE("a resumed spgemm notices that the second tensor has changed") {
  const Sandbox box;
  box.write("a.tns", "1 1 2\n2 2 4\n");
  const std::string run = "a.tns --with b.tns --variant reference -o r.jsonl --resume";
  box.write("b.tns", "1 1 1\n2 2 1\n");
  REQUIRE(box.run(run).code == 0);
  const std::string first = box.read("r.jsonl");
  CHECK(has(first, "a/spgemm/csr/reference/t1/with=b"));
  CHECK(box.run(run).code == 0);
  CHECK(box.read("r.jsonl") == first);
  box.write("b.tns", "1 1 1\n2 2 7\n");
  CHECK(has(box.run(run).err, "the file of --with"));
}

TEST_CASE("contract multiplies two matrices without a compiler, and keeps a sum that cancels") {
  const std::vector<std::int32_t> coords{0, 0, 0, 1, 1, 0, 1, 1};
  const Tensor a(coords, std::vector<std::int32_t>{1, 1, 1, -1}, {2, 2});
  const Tensor c = contract(a, {1}, a, {0}, {.compiler = {.path = "/no/compiler", .flags = {}}});
  CHECK(c.dtype() == Dtype::i64);
  std::vector<std::int64_t> places(8);
  std::vector<std::int64_t> values(4);
  c.copy_to(places, values);
  CHECK(values == std::vector<std::int64_t>{2, 0, 0, 2});
  CHECK_THROWS_AS(contract(a, {0, 0}, a, {0, 1}), InputError);
  CHECK_THROWS_AS(contract(a, {0, 1}, a, {1, 1}), InputError);
}

}  // namespace spbench::test
