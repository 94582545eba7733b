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

/// Adds one element to the verdict. `place()` names it.
template <class T, class Place>
void judge(const ExpectedRow<T>& sums, Index c, T got, Strictness strictness, CheckResult& verdict,
           Place place) {
  verdict.checksum += static_cast<double>(std::real(got)) + std::imag(got);
  const double error = sums.error(c, got, strictness);
  if (error <= verdict.error) return;
  verdict.error = error;
  if (error <= 1) return;
  verdict.fault = fmt::format("{} is {}, but should be {}", place(), spell_element(got),
                              spell_element(sums.expected(c)));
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
      judge(sums, c, result.at<T>(row, c), strictness, verdict, [&] {
        return fmt::format("stored row {}{}", row + 1,
                           k > 1 ? fmt::format(", column {}", c + 1) : "");
      });
    }
  }
  return verdict;
}

template <class T>
CheckResult check_entries(const Matrix& matrix, const Problem& problem, Range entries,
                          const T* operand, const T* result, Strictness strictness) {
  const Index operand_columns = problem.broadcast == Broadcast::column ? 1 : matrix.columns.count;
  CheckResult verdict;
  ExpectedRow<T> product(1);
  Buffer<Index> rows;
  Buffer<Index> columns;
  Buffer<T> values(batch_size);
  for_each_batch(entries, [&](Range batch) {
    matrix.read_row_ids(batch, rows);
    matrix.column_ids.read(batch, columns);
    matrix.read_elements(batch, problem.dtype, values.data());
    for (Index i = 0; i < batch.size(); ++i) {
      const Index row = problem.broadcast == Broadcast::row ? 0 : rows[i];
      const Index column = problem.broadcast == Broadcast::column ? 0 : columns[i];
      product.clear();
      product.add(values[i], operand + row * operand_columns + column);
      judge(product, 0, result[batch.begin + i], strictness, verdict,
            [&] { return fmt::format("stored row {}, column {}", rows[i] + 1, columns[i] + 1); });
    }
  });
  return verdict;
}

/// The blocks do not depend on the thread count, so neither does the checksum's rounding.
CheckResult check_in_blocks(Index count, const std::function<CheckResult(Range)>& check) {
  const Index block_size = std::clamp<Index>(count / 256, 1, 4 * batch_size);
  std::vector<CheckResult> blocks(divide_up(count, block_size));
  parallel_ranges(count, block_size,
                  [&](Range range) { blocks[range.begin / block_size] = check(range); });
  CheckResult whole;
  for (const CheckResult& block : blocks) {
    whole.checksum += block.checksum;
    if (block.error > whole.error) whole = {block.error, whole.checksum, block.fault};
  }
  return whole;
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
  CheckResult whole = check_in_blocks(matrix.rows.count, [&](Range rows) {
    return with_element(dtype, [&]<class T>(T) {
      return check_rows(matrix, dtype, rows, operand.as<T>(), result, strictness);
    });
  });
  if (whole.fault) return whole;
  whole.fault = with_element(
      dtype, [&]<class T>(T) { return find_stray_element<T>(matrix.rows.count, result); });
  if (whole.fault) whole.error = unbounded;
  return whole;
}

CheckResult check_elementwise(const Matrix& matrix, const Problem& problem, const Bytes& operand,
                              const Bytes& result, Strictness strictness) {
  return check_in_blocks(matrix.nnz(), [&](Range entries) {
    return with_element(problem.dtype, [&]<class T>(T) {
      return check_entries(matrix, problem, entries, operand.as<T>(), result.as<T>(), strictness);
    });
  });
}

}  // namespace spbench
