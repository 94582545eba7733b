#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "base/json_value.hpp"
#include "kernels/primitives/sddmm/sddmm.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace spbench::test {
namespace {

/// It has short rows, one long row, and a run of empty rows that one byte cannot step over.
Matrix gappy_matrix(const Value& value) {
  return random_matrix(
      700, 400,
      [](Random& r, Index row) {
        if (row == 90) return Index{350};
        return row < 3 || (row > 200 && row < 500) || row > 690 ? 0 : r.below(5);
      },
      value);
}

void run_sddmm_kernels(const Matrix& matrix, const Problem& problem, const Compiler& compiler) {
  for (const char* name : {"reference", "rows", "balanced", "slim"}) {
    Case which{&find_operation(Op::sddmm), find_variant(name), problem};
    if (which.kernel.variant->serial) which.problem.threads = 1;
    run_on(matrix, which, compiler);
  }
}

template <class T>
Bytes bytes_holding(const std::vector<T>& elements) {
  Bytes bytes(elements.size() * sizeof(T));
  std::memcpy(bytes.as(), elements.data(), bytes.size());
  return bytes;
}

}  // namespace

TEST_CASE("sddmm is right in every type and vector width, whether or not k fills the vectors") {
  using enum Dtype;
  struct Setting {
    Dtype dtype;
    Index k;
    int vector_bytes;
  };
  for (const auto [dtype, k, bytes] : {Setting{f64, 16, 64},
                                       {f64, 1, 32},
                                       {f32, 19, 32},
                                       {i64, 3, 16},
                                       {i32, 40, 64},
                                       {i16, 11, 16},
                                       {c128, 5, 64},
                                       {c64, 2, 32}}) {
    INFO("k " << k);
    const Compiler compiler(test_compiler(fmt::format("-DSPBENCH_VECTOR_BYTES={}", bytes)));
    Problem problem{.dtype = dtype, .k = k, .threads = 3};
    problem.index_width = bytes == 32 ? IndexWidth::bits64 : IndexWidth::bits32;
    problem.cache_bytes = bytes == 16 ? vast_caches() : tiny_caches();
    run_sddmm_kernels(gappy_matrix(is_complex(dtype) ? random_complex : small_count), problem,
                      compiler);
  }
}

TEST_CASE("sddmm takes any values, an empty matrix, and more threads than entries") {
  const Value sometimes_odd = [](Random& r) {
    return r.below(50) > 0 ? fmt::format("{}", r.real()) : r.below(2) == 0 ? "inf" : "nan";
  };
  const Problem problem{.k = 5, .threads = 7};
  const Rule no_entries = [](Random&, Index) { return 0; };
  for (const Matrix& matrix : {gappy_matrix(sometimes_odd), matrix_of("2 3 5\n"),
                               random_matrix(4, 4, no_entries, small_count)})
    run_sddmm_kernels(matrix, problem, shared_compiler());
}

TEST_CASE("the check of sddmm allows rounding and nothing more") {
  const Matrix matrix = matrix_of("1 2 0.5\n2 1 3\n");
  const Problem problem{.k = 2};
  const Bytes u = bytes_holding<double>({1, 2, 3, 4});
  const Bytes v = bytes_holding<double>({5, 6, 7, 8});
  const auto passes = [&](double first, double second, Strictness strictness) {
    const Bytes result = bytes_holding<double>({first, second});

    return !check_result(sddmm_primitive().reference({{matrix}, problem, {&u, &v}, strictness}),
                         {result, {2, 1}})
                .fault;
  };
  CHECK(passes(11.5, 117, Strictness::exact_integers));
  CHECK_FALSE(passes(11.5, 117 + 2e-14, Strictness::exact_integers));
  CHECK(passes(11.5, 117 + 2e-14, Strictness::rounding));
  CHECK_FALSE(passes(11.5, 117 + 1e-12, Strictness::rounding));
  CHECK_FALSE(passes(23, 117, Strictness::rounding));
}

TEST_CASE("sddmm writes each entry times its dot product, at the logical coordinates") {
  const Sandbox box;
  box.write("a", "1 1 2\n1 3 4\n50 2 -1\n");
  // With --fill d, element (i, c) of each operand is i + c, both counted from 0.
  for (const std::string more : {"", " --compact never", " --layout col --transpose-b"}) {
    const Outcome outcome = box.run(
        "a --op sddmm --k 2 --fill d --variant slim --threads 1 -o /dev/null --write-result -" +
        more);
    CHECK(outcome.out == "1 1 2\n1 3 12\n50 2 -149\n");
  }
}

TEST_CASE("a sweep of sddmm has its own kernels and counts 2k + 1 operations for each entry") {
  const Sandbox box;
  const Json sweep = Json::parse(box.run("t.tns --op sddmm --k 4 --threads 1 --emit json").out);
  REQUIRE(sweep["results"].size() == 2);
  CHECK(sweep["results"][0]["name"] == "t/sddmm/csr/rows/t1/k=4");
  for (const Json& record : sweep["results"]) {
    const double flops = record["gflops"].get<double>() * record["compute_ms"].get<double>() * 1e6;
    CHECK(std::abs(flops / record["nnz"].get<double>() / 9 - 1) < 1e-3);
  }
  CHECK(has(box.run("t.tns --op sddmm --format ell").out, "it does not do sddmm"));
  CHECK(has(box.run("t.tns --op sddmm --x t.tns").err, "--x gives one operand"));
}

}  // namespace spbench::test
