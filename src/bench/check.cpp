#include "bench/check.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "core/dtype.hpp"
#include "core/parallel.hpp"

namespace spbench {
namespace {

/// Stands for an error that no bound scales, in a form that JSON can carry.
constexpr double unbounded = std::numeric_limits<double>::max();

/// One row's k sums, each as two doubles: the sum, and all that its additions rounded away.
template <class T>
class RowSums {
 public:
  explicit RowSums(Index k) : sums_(k), lost_(k), magnitudes_(k) {}

  void clear() {
    for (Index c = 0; c < sums_.size(); ++c) sums_[c] = lost_[c] = magnitudes_[c] = 0;
    terms_ = 0;
    all_whole_ = true;
    all_finite_ = true;
  }

  void add(double value, const T* operand_row) {
    ++terms_;
    all_whole_ = all_whole_ && std::abs(value) < 0x1p62 &&
                 static_cast<double>(static_cast<std::int64_t>(value)) == value;
    all_finite_ = all_finite_ && std::isfinite(value);
    for (Index c = 0; c < sums_.size(); ++c) {
      const double term = value * operand_row[c];
      const double sum = sums_[c] + term;
      const double absorbed = sum - sums_[c];
      lost_[c] += (sums_[c] - (sum - absorbed)) + (term - absorbed);
      sums_[c] = sum;
      magnitudes_[c] += std::abs(term);
    }
  }

  double expected(Index c) const {
    return std::isfinite(sums_[c]) ? sums_[c] + lost_[c] : sums_[c];
  }

  /// The error of `got` as a share of what any order of summing in T could give.
  double error(Index c, double got, Strictness strictness) const {
    using Limits = std::numeric_limits<T>;
    const double want = expected(c);
    if (got == want) return 0;
    if (!all_finite_) return std::isnan(got) && std::isnan(want) ? 0 : unbounded;

    const double magnitude = magnitudes_[c];
    const double bound =
        static_cast<double>(terms_) * (2 * Limits::epsilon() * magnitude + Limits::denorm_min());
    const bool may_overflow = magnitude + bound > Limits::max();
    if (may_overflow && (!std::isfinite(got) || !std::isfinite(want))) return 0;
    const bool cannot_round = all_whole_ && magnitude < 2 / Limits::epsilon();
    if (terms_ == 0 || (strictness == Strictness::exact_integers && cannot_round)) return unbounded;
    const double share = std::abs(got - want) / bound;
    return share < unbounded ? share : unbounded;
  }

 private:
  Buffer<double> sums_;
  Buffer<double> lost_;
  Buffer<double> magnitudes_;
  Index terms_ = 0;
  bool all_whole_ = true;
  bool all_finite_ = true;
};

template <class T>
Verdict check_rows(const Matrix& matrix, Range rows, Index k, const T* operand, const T* result,
                   Strictness strictness) {
  Buffer<Index> offsets;
  matrix.row_offsets.read({rows.begin, rows.end + 1}, offsets);
  Range decoded{offsets.front(), offsets.front()};
  Buffer<Index> columns;
  Buffer<double> values;

  Verdict verdict;
  RowSums<T> sums(k);
  for (Index row = rows.begin, entry = decoded.begin; row < rows.end; ++row) {
    sums.clear();
    for (; entry < offsets[row - rows.begin + 1]; ++entry) {
      if (entry == decoded.end) {
        decoded = {entry, std::min(entry + batch_size, offsets.back())};
        matrix.column_ids.read(decoded, columns);
        matrix.values.read(decoded, values);
      }
      const Index i = entry - decoded.begin;
      sums.add(static_cast<T>(values[i]), operand + columns[i] * k);
    }
    for (Index c = 0; c < k; ++c) {
      const double got = result[row * k + c];
      verdict.checksum += got;
      const double error = sums.error(c, got, strictness);
      if (error <= verdict.error) continue;
      verdict.error = error;
      if (error <= 1) continue;
      verdict.fault =
          fmt::format("stored row {}{} is {}, but should be {}", row + 1,
                      k > 1 ? fmt::format(", column {}", c + 1) : "", got, sums.expected(c));
    }
  }
  return verdict;
}

}  // namespace

Verdict check_result(const Matrix& matrix, const Problem& problem, const Bytes& operand,
                     const Bytes& result, Strictness strictness) {
  // The blocks do not depend on the thread count, so neither does the checksum's rounding.
  const Index block_rows = std::clamp<Index>(matrix.rows.count / 256, 1, 4 * batch_size);
  std::vector<Verdict> blocks(divide_up(matrix.rows.count, block_rows));
  parallel_ranges(matrix.rows.count, block_rows, [&](Range rows) {
    blocks[rows.begin / block_rows] = with_element(problem.dtype, [&]<class T>(T) {
      return check_rows(matrix, rows, problem.k, operand.as<T>(), result.as<T>(), strictness);
    });
  });
  Verdict whole;
  for (const Verdict& block : blocks) {
    whole.checksum += block.checksum;
    if (block.error > whole.error) whole = {block.error, whole.checksum, block.fault};
  }
  return whole;
}

}  // namespace spbench
