// What slim chooses for a matrix and a CPU. Every case here also passes the program's own check.
#include <fmt/format.h>

#include <tuple>

#include "kernels/formats/slim/tuning.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"

namespace spbench::test {
namespace {

constexpr CpuTraits with_avx2{.vector_bytes = 32};
constexpr CpuTraits with_avx512{.vector_bytes = 64};

Case slim_case(Dtype dtype, Index k, const std::vector<Index>& caches, CpuTraits cpu = {}) {
  Case which = case_of(find_variant("slim"), dtype, k, 2);
  which.problem.cache_bytes = caches;
  which.problem.cpu = cpu;
  return which;
}

std::string detail_of_run(const Matrix& matrix, const Case& which) {
  return run_on(matrix, which, shared_compiler()).detail();
}

std::string slim_detail(const Matrix& matrix, Dtype dtype, Index k,
                        const std::vector<Index>& caches, CpuTraits cpu = {}) {
  return detail_of_run(matrix, slim_case(dtype, k, caches, cpu));
}

/// Most rows are short, and some are empty or long.
Matrix short_rows(Index columns) {
  const Rule length = [=](Random& r, Index row) {
    return row % 501 == 0 ? columns * 3 / 4 : r.below(1 + r.below(std::min<Index>(columns, 7)));
  };
  return random_matrix(9003, columns, length, small_count);
}

/// Runs of four rows with the same columns. `value_of_row` gives all of a row's values.
Matrix runs_of_rows(const std::function<std::string(Index row)>& value_of_row) {
  std::string text;
  for (Index row = 0; row < 200; ++row) {
    for (Index entry = 0; entry < 40; ++entry)
      text += fmt::format("{} {} {}\n", row + 1, 1 + entry * 5 + row / 4 % 5, value_of_row(row));
  }
  return matrix_of(text);
}

}  // namespace

TEST_CASE("slim picks the narrowest exact encoding of the values") {
  const auto from = [](double low, Index count, double step, const char* tail = "") -> Value {
    return [=](Random& r) {
      return fmt::format("{}{}", low + static_cast<double>(r.below(count)) * step, tail);
    };
  };
  using enum Dtype;
  const std::vector<std::tuple<Value, Dtype, std::string>> expectations{
      {from(0.1, 1, 0), f64, "constant"},    {from(0, 256, 1), f64, "u8"},
      {from(-128, 256, 1), f32, "i8"},       {from(1, 256, 1), f64, "u16"},
      {from(-1, 200, 1), f64, "i16"},        {from(65536, 256, -1), f32, "table8"},
      {from(0, 257, 0.1), f64, "table16"},   {from(0, 1 << 24, 0.5), f64, "f32"},
      {from(0, 1 << 24, 0.1), f32, "f32"},   {from(1 << 24, 1 << 20, 1), f64, "f64"},
      {from(-128, 256, 1), i16, "i8"},       {from(-1e9, 1 << 30, 1), i64, "i32"},
      {from(-128, 256, 1), c64, "i8"},       {from(0, 1 << 24, 0.1), c128, "f64"},
      {from(0, 9, 1, " 2"), c128, "table8"}, {from(0, 1 << 24, 0.5, " -3"), c128, "c64"}};
  for (const auto& [value, dtype, name] : expectations) {
    const Matrix matrix = random_matrix(
        700, 200, [](Random& r, Index) { return r.below(24); }, value);
    for (const Index k : {1U, 2U}) {
      CHECK(slim_detail(matrix, dtype, k, vast_caches()) == "values=" + name + " columns=u8");
    }
  }
}

TEST_CASE("slim suits its columns to what it measures") {
  const Rule nine = [](Random&, Index) { return 9; };
  const Rule banded = [](Random& r, Index row) { return row * 50 + r.below(99); };
  const Rule skewed = [](Random& r, Index) {
    return r.below(1 + r.below(1 + r.below(1 + r.below(600)))) * 7 % 600;
  };
  CHECK(slim_detail(random_matrix(1500, 80000, nine, small_count), Dtype::f64, 1, vast_caches()) ==
        "values=u8 columns=u32");
  CHECK(slim_detail(random_matrix(1500, 80000, nine, small_count, banded), Dtype::f64, 1,
                    vast_caches()) == "values=u8 columns=u16");
  CHECK(slim_detail(random_matrix(900, 600, nine, small_count, skewed), Dtype::f64, 1,
                    tiny_caches()) == "values=u8 columns=u16 order=popular stream=on prefetch=on");
  CHECK(slim_detail(random_matrix(900, 600, nine, small_count), Dtype::f64, 1, tiny_caches()) ==
        "values=u8 columns=u16 stream=on prefetch=on");
}

TEST_CASE("slim neither renumbers nor prefetches an operand that neighbouring rows share") {
  const Rule twenty = [](Random&, Index) { return 20; };
  const auto detail = [&](Index step) {
    const Rule column = [=](Random& r, Index row) {
      return row % 100 == 0 ? r.below(8000) : (row / 100 * 400 + r.below(40) * step) % 8000;
    };
    return slim_detail(random_matrix(2000, 8000, twenty, small_count, column), Dtype::f64, 1,
                       {1024, 2048, 1 << 30});
  };
  CHECK(detail(1) == "values=u8 columns=u16");
  CHECK(has(detail(199), "prefetch=on"));
}

TEST_CASE("slim's SpMM is right on long rows of odd and even lengths, which keep their order") {
  const Rule length = [](Random& r, Index row) {
    return row % 9 == 0 ? r.below(3) : 24 + r.below(40);
  };
  const Matrix matrix = random_matrix(300, 200, length, small_count);
  // Without the tuning for the first Zen, which has no second set of sums.
  const Compiler compiler(test_compiler("-U__znver1__"));
  for (const Index k : {Index{1}, Index{3}, Index{8}})
    run_on(matrix, slim_case(Dtype::f64, k, tiny_caches()), compiler);
}

TEST_CASE("slim finds bands, also among windows that have none") {
  std::string text;
  Random random(5);
  for (Index row = 0; row < 6000; ++row) {
    const bool is_regular = row % 45 != 0 && (row < 2000 || row > 3500);
    for (const Index offset : {0U, 1U, 7U, 20U}) {
      text += fmt::format("{} {} {}\n", row + 1,
                          row + 1 + offset * (is_regular ? 1 : 1 + random.below(2)), random.real());
    }
  }
  const Matrix grid = matrix_of(text);
  CHECK(slim_detail(grid, Dtype::f64, 1, vast_caches()) == "values=f64 columns=u16 bands=on");
  CHECK(slim_detail(grid, Dtype::c64, 1, vast_caches()) == "values=f32 columns=u16 bands=on");
  CHECK(slim_detail(grid, Dtype::f64, 2, vast_caches()) == "values=f64 columns=u16");
}

TEST_CASE("slim cuts long rows into panels when the operand outgrows the cache") {
  const Rule length = [](Random& r, Index row) {
    return row % 9 == 0 ? 0 : row == 5 ? 1900 : r.below(600);
  };
  const Matrix counts = random_matrix(60, 2000, length, small_count);
  CHECK(slim_detail(counts, Dtype::f64, 1, {64, 4096, 1 << 30}) == "values=u8 columns=u8 panels=8");
  CHECK(slim_detail(counts, Dtype::f64, 8, {64, 32768, 64}) == "values=u8 columns=u8 panels=8");
  Case which = slim_case(Dtype::c64, 4, {64, 16384, 64});
  which.problem.layout = Layout::column;
  CHECK(has(detail_of_run(random_matrix(60, 2000, length, random_complex), which), "panels=8"));

  memory::set_limit(memory::in_use() + 48 * counts.nnz());
  const std::string cramped = slim_detail(counts, Dtype::f64, 1, {64, 4096, 1 << 30});
  const std::string cached = slim_detail(counts, Dtype::f64, 1, vast_caches());
  memory::set_limit(std::nullopt);
  CHECK(has(cramped, "panels=no-memory"));
  CHECK_FALSE(has(cached, "panels"));
}

TEST_CASE("slim keeps short rows in tiers, where the CPU can expand the type") {
  const Matrix matrix = short_rows(400);
  for (const Dtype dtype : {Dtype::f64, Dtype::f32, Dtype::i64, Dtype::i32, Dtype::c64}) {
    CHECK(slim_detail(matrix, dtype, 1, vast_caches(), with_avx512) ==
          "values=u8 columns=u16 levels=on");
  }
  // With AVX2 they pay only in windows so short that many rows would fill no slice.
  Case short_windows = slim_case(Dtype::f64, 1, tiny_caches(), with_avx2);
  short_windows.problem.parameters["slim-tune"] = "rows_a_window:0";
  CHECK(has(detail_of_run(matrix, short_windows), "levels=on"));
  CHECK_FALSE(has(slim_detail(matrix, Dtype::f64, 1, vast_caches()), "levels"));
  CHECK_FALSE(has(slim_detail(matrix, Dtype::c128, 1, vast_caches(), with_avx512), "levels"));
  CHECK_FALSE(has(slim_detail(matrix, Dtype::f64, 2, vast_caches(), with_avx512), "levels"));
}

TEST_CASE("slim keeps an operand of up to 256 bytes in registers") {
  for (const auto& [columns, dtype, fits] : {std::tuple{6U, Dtype::f64, true},
                                             {32U, Dtype::f64, true},
                                             {33U, Dtype::f64, false},
                                             {64U, Dtype::f32, true},
                                             {17U, Dtype::i64, true},
                                             {6U, Dtype::c64, false}}) {
    CHECK(has(slim_detail(short_rows(columns), dtype, 1, vast_caches(), with_avx512),
              "registers=on") == fits);
  }
  CHECK_FALSE(
      has(slim_detail(short_rows(6), Dtype::f64, 1, vast_caches(), with_avx2), "registers"));
}

#if defined(__x86_64__)
TEST_CASE("a plan for wide vectors is right in code for narrower ones") {
  for (const std::string target : {"x86-64", "haswell"}) {
    if (target == "haswell" && CpuTraits::current().vector_bytes < 32) continue;
    const Compiler compiler(test_compiler("-march=" + target));
    for (const Dtype dtype : {Dtype::f64, Dtype::f32}) {
      CHECK(has(run_on(short_rows(24), slim_case(dtype, 1, vast_caches(), with_avx512), compiler)
                    .detail(),
                "levels=on registers=on"));
    }
  }
}
#endif

TEST_CASE("slim multiplies equal rows once, and only if their values are equal too") {
  const Matrix equal = runs_of_rows([](Index row) { return std::to_string(1 + row / 4); });
  for (const Index k : {1U, 16U})
    CHECK(slim_detail(equal, Dtype::f64, k, vast_caches()) == "values=u8 columns=u8 repeats=75%");
  const Matrix real_parts_differ = runs_of_rows([](Index row) { return std::to_string(1 + row); });
  CHECK_FALSE(has(slim_detail(real_parts_differ, Dtype::f64, 1, vast_caches()), "repeats"));
  const Matrix others_differ = runs_of_rows([](Index row) { return fmt::format("1 {}", row); });
  CHECK_FALSE(has(slim_detail(others_differ, Dtype::c128, 1, vast_caches()), "repeats"));
}

TEST_CASE("slim writes a large result through the caches where streaming is slow") {
  const Matrix matrix = short_rows(400);
  const CpuTraits skylake{.vector_bytes = 64, .streams_slowly = true};
  for (const Index k : {1U, 16U}) {
    CHECK(has(slim_detail(matrix, Dtype::f64, k, tiny_caches(), skylake), "stream=prefetched"));
    CHECK(has(slim_detail(matrix, Dtype::f64, k, tiny_caches(), with_avx512), "stream=on"));
  }
}

TEST_CASE("each of slim's choices can be forced and forbidden") {
  const Compiler compiler(test_compiler("-O0"));
  const Matrix matrix = short_rows(30);
  const auto detail = [&](const std::string& tuning, Index k = 1) {
    Case which = slim_case(Dtype::f64, k, vast_caches(), with_avx512);
    which.problem.parameters["slim-tune"] = tuning;
    return run_on(matrix, which, compiler).detail();
  };
  CHECK(detail("auto") == "values=u8 columns=u8 levels=on registers=on");
  CHECK(detail("coded_values:off+narrow_columns:off+tiers:off+steal:on") ==
        "values=f64 columns=u32");
  CHECK(detail("popular_order:on+stream:on+prefetch:on+tiers:on") ==
        "values=u8 columns=u8 levels=on order=popular stream=on prefetch=on");
  CHECK(has(detail("repeats:on+registers:off"), "repeats="));
  CHECK(has(detail("panels:on+tile_share:0+stream:on", 8), "panels=31"));
  CHECK(detail("tier_expand_cost:1000") == "values=u8 columns=u8 registers=on");

  Case sddmm = slim_case(Dtype::f64, 2, vast_caches());
  sddmm.op = &find_operation(Op::sddmm);
  sddmm.problem.parameters["slim-tune"] =
      "coded_values:off+narrow_columns:off+prefetch:on+stream:on";
  CHECK(run_on(matrix, sddmm, compiler).detail() == "values=f64 columns=u32 stream=on prefetch=on");

  // One run of shifted rows is too few for bands, unless they are forced.
  const Matrix grid = random_matrix(
      200, 300, [](Random&, Index row) { return row < 16 ? 1 : 3; }, small_count,
      [](Random& r, Index row) { return row < 16 ? row : r.below(300); });
  Case which = slim_case(Dtype::f64, 1, vast_caches());
  CHECK_FALSE(has(run_on(grid, which, compiler).detail(), "bands"));
  which.problem.parameters["slim-tune"] = "bands:on";
  CHECK(has(run_on(grid, which, compiler).detail(), "bands=on"));
}

TEST_CASE("a tuning has one spelling, and the manual explains each of its names") {
  const auto spelling = slim::tuning_parameter().normalize;
  CHECK(spelling("tiers:off+row_cost:3.0+bands:auto+fibre:3x1") ==
        "fibre:1x3+row_cost:3+tiers:off");
  CHECK(spelling("row_cost:2").empty());
  CHECK(has(error_of([&] { spelling("band:off"); }), "is not one of bands, "));
  CHECK(has(error_of([&] { spelling("bands"); }), "as in bands:off"));
  CHECK(has(error_of([&] { spelling("row_cost:nan"); }), "threshold"));
  const std::string page = read_file(source_folder() / "docs/formats.md");
  for (const auto& [name, usual] : slim::Tuning().spelt())
    CHECK(has(page, fmt::format("| `{}` | {}", name, usual == "auto" ? "" : usual + " |")));
}

}  // namespace spbench::test
