#include <fmt/format.h>

#include <tuple>

#include "dense/dense_operand.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"

namespace spbench::test {
namespace {

using Parameters = decltype(Problem::parameters);

Case with_parameters(const char* variant, const Parameters& parameters, Index k = 1,
                     int threads = 3) {
  Case which = case_of(find_variant(variant), Dtype::f64, k, threads);
  which.problem.parameters = parameters;
  return which;
}

std::string detail_on(const Matrix& matrix, const Case& which) {
  return run_on(matrix, which, shared_compiler()).detail();
}

std::string skip_reason(const Matrix& matrix, const Case& which) {
  const Record record = try_case(matrix, which, shared_compiler()).record;
  CHECK(record.status == Status::skipped);
  return record.reason.value_or("");
}

std::string slim_detail(const Matrix& matrix, Dtype dtype, Index k,
                        const std::vector<Index>& caches) {
  Case which = case_of(find_variant("slim"), dtype, k, 2);
  which.problem.cache_bytes = caches;
  return detail_on(matrix, which);
}

/// Rows of 8, 0, 0, 1, 1 and 2 entries.
Matrix uneven_matrix() {
  return random_matrix(
      6, 8, [](Random&, Index row) { return std::vector<Index>{8, 0, 0, 1, 1, 2}[row]; },
      small_count);
}

}  // namespace

TEST_CASE("every kernel gives the answer worked by hand") {
  const Matrix matrix = matrix_of("1 1 1\n1 2 2\n3 2 3\n3 3 5\n");
  for (const Kernel& kernel : own_kernels()) {
    CHECK(run_on(matrix, case_of(kernel, Dtype::f64, 1, 2), shared_compiler(), Fill::ramp).result ==
          Elements{2, 0, 13});
    CHECK(run_on(matrix, case_of(kernel, Dtype::f32, 3, 2), shared_compiler(), Fill::ramp).result ==
          Elements{2, 5, 8, 0, 0, 0, 13, 21, 29});
  }
}

TEST_CASE("the operand is stored as the layout and --transpose-b say") {
  const Matrix matrix = matrix_of("1 1 1\n1 2 1\n1 3 1\n");
  const Team team(1, Binding::none);
  const auto stored_as = [&](Layout layout, bool transposes) {
    const Problem problem{
        .dtype = Dtype::c128, .k = 2, .layout = layout, .transposes_operand = transposes};
    DenseOperand operand(
        find_operation(Op::spmm).as_single_kernel()->operand_slots(matrix, problem).front(), 0,
        problem.dtype);
    operand.write(probe_operands(), team);
    const auto* first = operand.stored().as<std::complex<double>>();
    return Elements(first, first + 6);
  };
  const auto conjugated = [](Elements elements) {
    for (auto& element : elements) element = std::conj(element);
    return elements;
  };
  const Elements x = stored_as(Layout::row, false);
  const Elements by_columns{x[0], x[2], x[4], x[1], x[3], x[5]};
  CHECK(x != conjugated(x));
  CHECK(stored_as(Layout::column, false) == by_columns);
  CHECK(stored_as(Layout::row, true) == conjugated(by_columns));
  CHECK(stored_as(Layout::column, true) == conjugated(x));
}

TEST_CASE("sell pads as C and sigma say") {
  const Matrix matrix = uneven_matrix();
  CHECK(detail_on(matrix, with_parameters("ell", {}, 2)) == "width=8 padding=4.00");
  CHECK(detail_on(matrix, with_parameters("sell", {{"sell-c", "2"}, {"sell-sigma", "1"}})) ==
        "c=2 sigma=1 padding=1.83");
  CHECK(detail_on(matrix, with_parameters("sell", {{"sell-c", "2"}, {"sell-sigma", "3"}})) ==
        "c=2 sigma=4 padding=1.67");
  CHECK(detail_on(matrix, with_parameters("sell", {{"sell-c", "2"}})) ==
        "c=2 sigma=4096 padding=1.50");
  const Matrix tall = random_matrix(
      9000, 50, [](Random& r, Index) { return r.below(9); }, small_count);
  CHECK(has(detail_on(tall, with_parameters("sell", {{"sell-c", "13"}, {"sell-sigma", "100"}})),
            "c=13 sigma=104"));
}

TEST_CASE("bsr takes any block, and finds the one that a matrix has") {
  std::string text;
  for (int i = 0; i < 3 * 3 * 100; ++i)
    text += fmt::format("{} {} 1\n", i / 3 + 1, i / 9 * 7 % 100 * 3 + i % 3 + 1);
  CHECK(detail_on(matrix_of(text), with_parameters("bsr", {})) == "block=3x3 padding=1.00");
  const Matrix ragged = random_matrix(
      103, 47, [](Random& r, Index) { return r.below(20); }, small_count);
  for (const auto& [block, k] : {std::pair{"1x5", 1U}, {"8x3", 1U}, {"5x2", 9U}}) {
    CHECK(has(detail_on(ragged, with_parameters("bsr", {{"bsr-block", block}}, k)), block));
  }
  CHECK(has(detail_on(matrix_of("1 1 1\n1 2 1\n"), with_parameters("bsr", {{"bsr-block", "4x4"}})),
            "block=4x2"));
}

TEST_CASE("dia stores the occupied diagonals, and csc splits by the shape") {
  std::string text;
  for (int i = 1; i <= 320; ++i) text += fmt::format("{0} {0} 2\n{0} {1} -1\n", i, i + 40);
  CHECK(detail_on(matrix_of(text), with_parameters("dia", {})) == "diagonals=2 padding=1.00");
  const Matrix wide = random_matrix(
      9, 90, [](Random& r, Index) { return r.below(50); }, small_count);
  CHECK(detail_on(wide, with_parameters("csc", {})) == "split=columns");
  CHECK(detail_on(wide, with_parameters("csc", {{"csc-split", "rows"}})) == "split=rows");
  CHECK(detail_on(uneven_matrix(), with_parameters("csc", {})) == "split=rows");
}

TEST_CASE("padding that would explode is refused from the plan, with the figure") {
  const Matrix arrow = random_matrix(
      3000, 3000, [](Random&, Index row) { return row == 0 ? 2001 : 1; }, small_count);
  CHECK(skip_reason(arrow, with_parameters("ell", {})) ==
        "padding every row to 2,001 entries would store 1200.6 values an entry, 45.8 MiB of them; "
        "--padding-limit is 20");
  CHECK(has(skip_reason(arrow, with_parameters("dia", {})), "diagonals would store"));
  CHECK(
      has(skip_reason(arrow, with_parameters("bsr", {{"bsr-block", "32x32"}})), "blocks of 32x32"));
  Case allowed = with_parameters("ell", {});
  allowed.problem.padding_limit = 1201;
  CHECK(detail_on(arrow, allowed) == "width=2001 padding=1200.60");
}

TEST_CASE("32-bit indices that are too narrow skip the case") {
  // Never packed, so the columns need not exist.
  Matrix matrix = matrix_of("1 1 1\n");
  matrix.columns.count = Index{1} << 31;
  for (const char* variant : {"rows", "segmented", "csc", "ell", "sell", "bsr", "dia"}) {
    Case which = with_parameters(variant, {});
    which.problem.index_width = IndexWidth::bits32;
    CHECK(has(skip_reason(matrix, which), "32-bit indices cannot count to 2,147,483,648"));
  }
  const Matrix far = matrix_of("5000000000 1 3\n");
  Case which = with_parameters("levels", {});
  CHECK(run_on(far, which, shared_compiler()).record.index_bits == 64);
  which.problem.index_width = IndexWidth::bits32;
  CHECK(has(skip_reason(far, which), "cannot count to 5,000,000,000"));
}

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
  Case which = case_of(find_variant("slim"), Dtype::c64, 4, 3);
  which.problem.cache_bytes = {64, 16384, 64};
  which.problem.layout = Layout::column;
  CHECK(has(detail_on(random_matrix(60, 2000, length, random_complex), which), "panels=8"));

  memory::set_limit(memory::in_use() + 48 * counts.nnz());
  const std::string cramped = slim_detail(counts, Dtype::f64, 1, {64, 4096, 1 << 30});
  const std::string cached = slim_detail(counts, Dtype::f64, 1, vast_caches());
  memory::set_limit(std::nullopt);
  CHECK(has(cramped, "panels=no-memory"));
  CHECK_FALSE(has(cached, "panels"));
}

TEST_CASE("the variants cut the work as they claim") {
  const Matrix matrix = uneven_matrix();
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
