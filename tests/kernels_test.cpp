#include <fmt/format.h>

#include <cmath>
#include <set>

#include "bench/run_case.hpp"
#include "core/choices.hpp"
#include "core/dtype.hpp"
#include "formats/cuts.hpp"
#include "support/build_facts.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"

namespace spbench::test {
namespace {

using Rule = std::function<Index(Random&, Index row)>;
using Value = std::function<double(Random&)>;

Matrix random_matrix(Index rows, Index columns, const Rule& length, const Value& value,
                     const Rule& column = {}) {
  Random random(rows + columns);
  std::string text = fmt::format("2\n{} {}\n", rows, columns);
  for (Index row = 0; row < rows; ++row) {
    std::set<Index> picked;
    for (const Index count = length(random, row); picked.size() < count;) {
      picked.insert(column ? column(random, row) : random.below(columns));
    }
    for (const Index j : picked) text += fmt::format("{} {} {}\n", row + 1, j + 1, value(random));
  }
  FlattenOptions options;
  options.compaction = Compaction::never;
  return matrix_of(text, options);
}

double small_count(Random& random) { return static_cast<double>(1 + random.below(9)); }

/// They share one encoding, so that each setting compiles slim's kernel only once or twice.
std::vector<Matrix> awkward_matrices() {
  std::vector<Matrix> matrices;
  const auto add = [&](Index rows, const Rule& length) {
    matrices.push_back(random_matrix(rows, 3000, length, small_count));
  };
  add(2500, [](Random& r, Index row) {
    return row < 40 || row > 2400 || r.below(2) == 0 ? 0 : r.below(7);
  });
  add(50, [](Random& r, Index row) { return row == 17 ? 2900 : r.below(3); });
  add(2, [](Random&, Index row) { return 40 + row; });
  add(2100, [](Random&, Index) { return 1; });
  add(403, [](Random&, Index row) { return row == 0 ? 1500 : 5; });
  add(70, [](Random& r, Index row) { return row < 20 ? 300 : r.below(400); });
  add(5, [](Random&, Index) { return 0; });
  return matrices;
}

struct Outcome {
  Record record;
  std::vector<double> result;
};

Outcome run_on(const Matrix& matrix, const Case& which, const Compiler& compiler,
               Fill fill = Fill::random) {
  RunOptions options;
  options.sampling.samples = 1;
  Collector collector;
  Outcome outcome;
  const auto keep = [&](const Case&, const Bytes& result) {
    outcome.result.resize(matrix.rows.count * which.problem.k);
    load_elements(which.problem.dtype, result.as(), 0, outcome.result);
  };
  run_case({matrix, *make_filled_operand(fill, 1), compiler, options, collector, keep}, which,
           outcome.record);
  INFO(which.kernel.variant->name << " on " << matrix.rows.count << " rows, "
                                  << name_of(which.problem.dtype) << ", k " << which.problem.k
                                  << ", threads " << which.problem.threads << ": "
                                  << outcome.record.reason.value_or(""));
  CHECK(outcome.record.status == Status::ok);
  CHECK(outcome.record.format_bytes == which.kernel.format->bytes_needed(matrix, which.problem));
  return outcome;
}

Case case_of(const Kernel& kernel, Dtype dtype, Index k, int threads) {
  return {k == 1 ? Op::spmv : Op::spmm,
          kernel,
          {.dtype = dtype, .k = k, .threads = kernel.variant->serial ? 1 : threads}};
}

std::string slim_detail(const Matrix& matrix, Dtype dtype, Index k,
                        const std::vector<Index>& caches) {
  Case which = case_of(find_variant("slim"), dtype, k, 2);
  which.problem.cache_bytes = caches;
  return run_on(matrix, which, Compiler(test_compiler())).record.detail.value_or("");
}

std::vector<Index> vast_caches() { return {1 << 30, 1 << 30, 1 << 30}; }
std::vector<Index> tiny_caches() { return {64, 64, 64}; }

}  // namespace

TEST_CASE("every kernel gives the answer worked by hand") {
  const Matrix matrix = matrix_of("1 1 1\n1 2 2\n3 2 3\n3 3 5\n");
  const Compiler compiler(test_compiler());
  for (const Kernel& kernel : all_kernels()) {
    CHECK(run_on(matrix, case_of(kernel, Dtype::f64, 1, 2), compiler, Fill::ramp).result ==
          std::vector<double>{2, 0, 13});
    CHECK(run_on(matrix, case_of(kernel, Dtype::f32, 3, 2), compiler, Fill::ramp).result ==
          std::vector<double>{2, 5, 8, 0, 0, 0, 13, 21, 29});
  }
}

TEST_CASE("every kernel is right on awkward matrices, at every vector width") {
  struct Setting {
    int vector_bytes;
    Dtype dtype;
    Index k;
    IndexWidth index;
    bool fits_cache;
  };
  using enum Dtype;
  using enum IndexWidth;
  const std::vector<Setting> settings{{16, f64, 1, bits32, false}, {32, f32, 1, bits64, false},
                                      {64, f64, 1, bits64, true},  {64, f32, 1, bits32, false},
                                      {32, f64, 1, bits32, true},  {16, f32, 37, bits64, true},
                                      {32, f64, 7, bits32, false}, {64, f32, 16, bits32, false},
                                      {64, f64, 75, bits64, true}, {16, f64, 24, bits32, false}};
  const std::vector<Matrix> matrices = awkward_matrices();
  for (const Setting& setting : settings) {
    INFO(setting.vector_bytes << "-byte vectors");
    const Compiler compiler(
        test_compiler(fmt::format("-DSPBENCH_VECTOR_BYTES={}", setting.vector_bytes)));
    for (const Kernel& kernel : all_kernels()) {
      for (const Matrix& matrix : matrices) {
        for (const int threads : {1, 7}) {
          Case which = case_of(kernel, setting.dtype, setting.k, threads);
          which.problem.index_width = setting.index;
          which.problem.cache_bytes = setting.fits_cache ? vast_caches() : tiny_caches();
          if (which.problem.threads == threads) run_on(matrix, which, compiler);
        }
      }
    }
  }
}

TEST_CASE("every kernel confines nan and inf to their own rows") {
  const Value sometimes_odd = [](Random& r) {
    return r.below(50) > 0 ? r.real() : r.below(2) == 0 ? INFINITY : NAN;
  };
  const Matrix matrix = random_matrix(
      300, 200, [](Random& r, Index) { return r.below(6); }, sometimes_odd);
  for (const Kernel& kernel : all_kernels()) {
    CHECK_FALSE(run_on(matrix, case_of(kernel, Dtype::f64, 1, 3), Compiler(test_compiler()))
                    .record.checksum);
  }
}

TEST_CASE("slim picks the narrowest exact encoding of the values") {
  const auto from = [](double low, Index count, double step) -> Value {
    return [=](Random& r) { return low + static_cast<double>(r.below(count)) * step; };
  };
  const std::vector<std::tuple<Value, Dtype, std::string>> expectations{
      {from(0.1, 1, 0), Dtype::f64, "constant"},  {from(0, 256, 1), Dtype::f64, "u8"},
      {from(-128, 256, 1), Dtype::f32, "i8"},     {from(1, 256, 1), Dtype::f64, "u16"},
      {from(-1, 200, 1), Dtype::f64, "i16"},      {from(65536, 256, -1), Dtype::f32, "table8"},
      {from(0, 257, 0.1), Dtype::f64, "table16"}, {from(0, 1 << 24, 0.5), Dtype::f64, "f32"},
      {from(0, 1 << 24, 0.1), Dtype::f32, "f32"}, {from(1 << 24, 1 << 20, 1), Dtype::f64, "f64"}};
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

TEST_CASE("the variants cut the work as they claim") {
  // Rows of 8, 0, 0, 1, 1 and 2 entries.
  const Matrix matrix = random_matrix(
      6, 8, [](Random&, Index row) { return std::vector<Index>{8, 0, 0, 1, 1, 2}[row]; },
      small_count);
  const auto middle = [&](CutRule rule) {
    const kernel::Cut cut = rule(matrix, 1, 2);
    return std::vector<Index>{cut.row, cut.position};
  };
  CHECK(middle(cut_rows_evenly) == std::vector<Index>{3, 8});
  CHECK(middle(cut_between_rows) == std::vector<Index>{1, 8});
  CHECK(middle(cut_entries_evenly) == std::vector<Index>{0, 6});
  CHECK(middle(cut_merge_path) == std::vector<Index>{1, 8});
}

}  // namespace spbench::test
