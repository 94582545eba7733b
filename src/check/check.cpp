#include "check/check.hpp"

#include <fmt/format.h>

#include "check/expected.hpp"
#include "system/parallel.hpp"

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
void judge(const Expected<T>& expected, T got, CheckResult& verdict, Place place) {
  verdict.checksum += static_cast<double>(std::real(got)) + std::imag(got);
  const double error = expected.error(got);
  if (error <= verdict.error) return;
  verdict.error = error;
  if (error <= 1) return;
  verdict.fault = fmt::format("{} is {}, but should be {}", place(), spell_element(got),
                              spell_element(expected.value()));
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
      judge(product.at(0, strictness), result[batch.begin + i], verdict,
            [&] { return fmt::format("stored row {}, column {}", rows[i] + 1, columns[i] + 1); });
    }
  });
  return verdict;
}

/// The blocks do not depend on the thread count, so neither does the checksum's rounding.
Index block_size_for(Index count) { return std::clamp<Index>(count / 256, 1, 4 * batch_size); }

CheckResult check_in_blocks(Index count, const std::function<CheckResult(Range)>& check) {
  const Index block_size = block_size_for(count);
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
  if (form.row_map.empty() && form.rows == stored_rows) return std::nullopt;
  Buffer<Index> is_placed(divide_up(form.rows, 64), 0);
  for (Index row = 0; row < stored_rows; ++row) {
    const Index place = form.row_map.empty() ? row : form.row_map[row];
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

template <class T, class Visit>
void Reference::for_each_element(Range rows, Visit visit) const {
  if (operand_ == nullptr) {
    for (Index row = rows.begin; row < rows.end; ++row) {
      for (Index c = 0; c < k_; ++c) visit(row, c, kept_.as<Expected<T>>()[row * k_ + c]);
    }
    return;
  }
  Buffer<Index> offsets;
  matrix_.row_offsets.read({rows.begin, rows.end + 1}, offsets);
  Range decoded{offsets.front(), offsets.front()};
  Buffer<Index> columns;
  Buffer<T> values;
  ExpectedRow<T> sums(k_);
  for (Index row = rows.begin, entry = decoded.begin; row < rows.end; ++row) {
    sums.clear();
    for (; entry < offsets[row - rows.begin + 1]; ++entry) {
      if (entry == decoded.end) {
        decoded = {entry, std::min(entry + batch_size, offsets.back())};
        matrix_.column_ids.read(decoded, columns);
        values.resize(decoded.size());
        matrix_.read_elements(decoded, dtype_, values.data());
      }
      const Index i = entry - decoded.begin;
      sums.add(values[i], operand_->as<T>() + columns[i] * k_);
    }
    for (Index c = 0; c < k_; ++c) visit(row, c, sums.at(c, strictness_));
  }
}

double Reference::bytes_to_keep(const Matrix& matrix, Dtype dtype, Index k) {
  const Index each = with_element(dtype, []<class T>(T) -> Index { return sizeof(Expected<T>); });
  return static_cast<double>(matrix.rows.count) * static_cast<double>(k * each);
}

void Reference::keep() {
  kept_ = Bytes(static_cast<Index>(bytes_to_keep(matrix_, dtype_, k_)));
  parallel_ranges(matrix_.rows.count, block_size_for(matrix_.rows.count), [&](Range rows) {
    with_element(dtype_, [&]<class T>(T) {
      for_each_element<T>(rows, [&](Index row, Index c, const Expected<T>& expected) {
        kept_.as<Expected<T>>()[row * k_ + c] = expected;
      });
    });
  });
  operand_ = nullptr;
}

CheckResult Reference::check(const ResultView& result) const {
  const auto place = [&](Index row, Index c) {
    return fmt::format("stored row {}{}", row + 1, k_ > 1 ? fmt::format(", column {}", c + 1) : "");
  };
  CheckResult whole = check_in_blocks(matrix_.rows.count, [&](Range rows) {
    CheckResult verdict;
    with_element(dtype_, [&]<class T>(T) {
      for_each_element<T>(rows, [&](Index row, Index c, const Expected<T>& expected) {
        judge(expected, result.at<T>(row, c), verdict, [&] { return place(row, c); });
      });
    });
    return verdict;
  });
  if (whole.fault) return whole;
  whole.fault = with_element(
      dtype_, [&]<class T>(T) { return find_stray_element<T>(matrix_.rows.count, result); });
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
