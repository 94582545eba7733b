#include "bench/check.hpp"

#include <fmt/format.h>

#include "bench/expected_row.hpp"
#include "core/parallel.hpp"

namespace spbench {
namespace {

template <class T>
std::string spell_element(T element) {
  if constexpr (ComplexElement<T>) {
    return fmt::format("{}{:+}i", element.real(), element.imag());
  } else {
    return fmt::format("{}", element);
  }
}

template <class T>
CheckResult check_rows(const Matrix& matrix, Dtype dtype, Range rows, const T* operand,
                       const ResultView& result, Strictness strictness) {
  const Index k = result.form.k;
  Buffer<Index> offsets;
  matrix.row_offsets.read({rows.begin, rows.end + 1}, offsets);
  Range decoded{offsets.front(), offsets.front()};
  Buffer<Index> columns;
  Buffer<T> values;

  CheckResult verdict;
  ExpectedRow<T> sums(k);
  for (Index row = rows.begin, entry = decoded.begin; row < rows.end; ++row) {
    sums.clear();
    for (; entry < offsets[row - rows.begin + 1]; ++entry) {
      if (entry == decoded.end) {
        decoded = {entry, std::min(entry + batch_size, offsets.back())};
        matrix.column_ids.read(decoded, columns);
        values.resize(decoded.size());
        matrix.read_elements(decoded, dtype, values.data());
      }
      const Index i = entry - decoded.begin;
      sums.add(values[i], operand + columns[i] * k);
    }
    for (Index c = 0; c < k; ++c) {
      const T got = result.at<T>(row, c);
      verdict.checksum += static_cast<double>(std::real(got)) + std::imag(got);
      const double error = sums.error(c, got, strictness);
      if (error <= verdict.error) continue;
      verdict.error = error;
      if (error <= 1) continue;
      verdict.fault = fmt::format("stored row {}{} is {}, but should be {}", row + 1,
                                  k > 1 ? fmt::format(", column {}", c + 1) : "",
                                  spell_element(got), spell_element(sums.expected(c)));
    }
  }
  return verdict;
}

/// A result may have rows that stand for none of the matrix's, and they must be 0.
template <class T>
std::optional<std::string> find_stray_element(Index stored_rows, const ResultView& result) {
  const DenseForm& form = result.form;
  if (form.places.empty() && form.rows == stored_rows) return std::nullopt;
  Buffer<Index> is_placed(divide_up(form.rows, 64), 0);
  for (Index row = 0; row < stored_rows; ++row) {
    const Index place = form.places.empty() ? row : form.places[row];
    if (place != nowhere) is_placed[place / 64] |= Index{1} << place % 64;
  }
  const ResultView every_row{result.data, {form.rows, form.k, form.by_columns}};
  for (Index row = 0; row < form.rows; ++row) {
    if ((is_placed[row / 64] >> row % 64 & 1) != 0) continue;
    for (Index c = 0; c < form.k; ++c) {
      if (const T got = every_row.at<T>(row, c); got != T{}) {
        return fmt::format("the result's empty row {} is {}, but should be 0", row + 1,
                           spell_element(got));
      }
    }
  }
  return std::nullopt;
}

}  // namespace

CheckResult check_result(const Matrix& matrix, Dtype dtype, const Bytes& operand,
                         const ResultView& result, Strictness strictness) {
  // The blocks do not depend on the thread count, so neither does the checksum's rounding.
  const Index block_rows = std::clamp<Index>(matrix.rows.count / 256, 1, 4 * batch_size);
  std::vector<CheckResult> blocks(divide_up(matrix.rows.count, block_rows));
  parallel_ranges(matrix.rows.count, block_rows, [&](Range rows) {
    blocks[rows.begin / block_rows] = with_element(dtype, [&]<class T>(T) {
      return check_rows(matrix, dtype, rows, operand.as<T>(), result, strictness);
    });
  });
  CheckResult whole;
  for (const CheckResult& block : blocks) {
    whole.checksum += block.checksum;
    if (block.error > whole.error) whole = {block.error, whole.checksum, block.fault};
  }
  if (whole.fault) return whole;
  whole.fault = with_element(
      dtype, [&]<class T>(T) { return find_stray_element<T>(matrix.rows.count, result); });
  if (whole.fault) whole.error = unbounded;
  return whole;
}

}  // namespace spbench
