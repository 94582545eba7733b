#include <fmt/format.h>

#include "kernels/primitives/spmm/spmm.hpp"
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

/// Rows of 8, 0, 0, 1, 1 and 2 entries.
Matrix uneven_matrix() {
  return random_matrix(
      6, 8, [](Random&, Index row) { return std::vector<Index>{8, 0, 0, 1, 1, 2}[row]; },
      small_count);
}

}  // namespace

TEST_CASE("every kernel gives the answer worked by hand") {
  const Matrix matrix = matrix_of("1 1 1\n1 2 2\n3 2 3\n3 3 5\n");
  for (const KernelChoice& kernel : own_kernels()) {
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
    DenseOperand operand(spmm_primitive().operand_slots({matrix}, problem).front(), 0,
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
  CHECK(detail_on(wide, with_parameters("csc", {{"csc-split", "rows"}})) ==
        "split=rows columns=listed");
  CHECK(detail_on(uneven_matrix(), with_parameters("csc", {})) == "split=rows columns=listed");
}

TEST_CASE("padding that would explode is refused from the plan, with the figure") {
  const Matrix arrow = random_matrix(
      3000, 3000, [](Random&, Index row) { return row == 0 ? 2001 : 1; }, small_count);
  CHECK(skip_reason(arrow, with_parameters("ell", {})) ==
        "padding every row to 2,001 entries would store 1200.6 values per entry, 45.8 MiB in all; "
        "--padding-limit is 20, so raise it to run this case");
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
