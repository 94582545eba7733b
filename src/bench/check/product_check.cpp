#include "bench/check/product_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/index.hpp"
#include "base/interruption.hpp"
#include "base/modern_cpu.hpp"
#include "base/system/memory.hpp"
#include "base/system/parallel.hpp"
#include "base/wording.hpp"
#include "data/tensor/contraction.hpp"
#include "data/tensor/dtype.hpp"
#include "data/tensor/matrix.hpp"
#include "data/tensor/numbers.hpp"
#include "data/tensor/packed_array.hpp"
#include "kernels/kernel.hpp"
#include "kernels/primitives/spgemm/spgemm.hpp"
#include "kernels/reference/expected.hpp"
#include "spbench/options.hpp"

namespace spbench {
namespace {

/// One entry of the right answer.
template <class T>
struct Cell {
  double sum = 0;
  double magnitude = 0;
  double products = 0;

  void add(double a, double b) {
    sum += a * b;
    magnitude += std::abs(a * b);
    ++products;
  }
  ExactSum<T> total() const { return {sum, magnitude, products}; }
};

template <std::integral T>
struct Cell<T> {
  ExactSum<T> sum;
  Index products = 0;

  void add(T a, T b) {
    sum.add(a, &b);
    ++products;
  }
  ExactSum<T> total() const { return sum; }
};

/// A stretch of a matrix's entries, decoded.
template <class T>
struct Decoded {
  Range entries;
  Buffer<Index> columns;
  Buffer<T> values;

  void read(const Matrix& matrix, Dtype dtype, Range range) {
    entries = range;
    matrix.column_ids.read(range, columns);
    values.resize(range.size());
    matrix.read_elements(range, dtype, values.data());
  }
};

/// The whole of it, and what the bounds need to know of both.
template <class T>
struct SecondMatrix {
  Buffer<Index> offsets;
  Buffer<std::uint32_t> columns;
  Buffer<T> values;
  Terms terms{Strictness::exact_integers};

  SecondMatrix(const Contraction& contraction, Dtype dtype)
      : columns(contraction.second().nnz()), values(columns.size()) {
    const Matrix& second = contraction.second();
    second.row_offsets.read({0, second.rows.count + 1}, offsets);
    parallel_ranges(second.nnz(), piece_size, [&](Range range) {
      Decoded<T> piece;
      piece.read(second, dtype, range);
      std::ranges::transform(piece.columns, &columns[range.begin],
                             [](Index column) { return static_cast<std::uint32_t>(column); });
      std::ranges::copy(piece.values, &values[range.begin]);
    });
    terms.add_underflows(second.rows.count);
    if (!integer_bounds(contraction.first()) || !integer_bounds(second)) terms.note_fraction();
  }
};

template <class T>
class RowChecker {
 public:
  RowChecker(const SparseProduct& product, const SecondMatrix<T>& second)
      : product_(product),
        kernel_(product.kernel()),
        first_(kernel_.input.matrix),
        second_(second),
        places_(kernel_.input.contraction->free_axis().count, 0) {}

  CheckResult check(Range rows) {
    CheckResult all;
    Buffer<Index> offsets;
    first_.row_offsets.read({rows.begin, rows.end + 1}, offsets);
    for (Index i = 0; i < rows.size() && !all.fault; ++i)
      all.include(check_row(rows.begin + i, {offsets[i], offsets[i + 1]}));
    return all;
  }

 private:
  CheckResult check_row(Index row, Range entries) {
    const Range given{product_.offset(row), product_.offset(row + 1)};
    if (auto fault = take_columns(row, given)) return {unbounded, 0, std::move(fault)};
    at_full_speed([&] { add_products(entries); });
    for (const Index column : columns_) places_[column] = 0;

    for (Index i = 0; i < given.size(); ++i) {
      if (cells_[i].products == 0)
        return {unbounded, 0, name(row, columns_[i]) + " is extra, since no product adds to it"};
    }
    const Dtype dtype = kernel_.problem().dtype;
    expected_.resize(dtype, cells_.size());
    for (Index i = 0; i < cells_.size(); ++i) cells_[i].total().write(second_.terms, expected_, i);
    const T* values = static_cast<const T*>(product_.elements()) + given.begin;
    if (cells_.size() > given.size()) {
      if (kernel_.variant.is_own())
        return {unbounded, 0, name(row, columns_[given.size()]) + " is missing"};
      with_zeros_.assign(values, values + given.size());
      with_zeros_.resize(cells_.size(), 0);
      values = with_zeros_.data();
    }
    return check_elements(dtype, expected_, values, [&](Index i) {
      return name(row, columns_[i]) + (i < given.size() ? "" : " is missing, so it");
    });
  }

  /// Gives a cell to each entry that the kernel has in the row.
  std::optional<std::string> take_columns(Index row, Range given) {
    columns_.resize(given.size());
    for (Index i = 0; i < given.size(); ++i) {
      columns_[i] = product_.column(given.begin + i);
      if (columns_[i] >= places_.size())
        return fmt::format("stored row {} has a column that is out of range", row + 1);
      if (i > 0 && columns_[i] == columns_[i - 1]) return name(row, columns_[i]) + " is repeated";
      if (i > 0 && columns_[i] < columns_[i - 1])
        return name(row, columns_[i]) + " is out of order, so its row is not sorted";
    }
    for (Index i = 0; i < given.size(); ++i)
      places_[columns_[i]] = static_cast<std::uint32_t>(i + 1);
    cells_.assign(given.size(), {});
    return std::nullopt;
  }

  /// An entry that the kernel lacks gets a cell after the others.
  void add_products(Range entries) {
    for (Index entry = entries.begin; entry < entries.end; ++entry) {
      if (!window_.entries.contains(entry))
        window_.read(first_, kernel_.problem().dtype,
                     {entry, std::min(entry + batch_size, first_.nnz())});
      const Index inner = window_.columns[entry - window_.entries.begin];
      const T value = window_.values[entry - window_.entries.begin];
      for (Index i = second_.offsets[inner], end = second_.offsets[inner + 1]; i < end; ++i) {
        std::uint32_t& place = places_[second_.columns[i]];
        if (place == 0) [[unlikely]] {
          columns_.push_back(second_.columns[i]);
          cells_.push_back({});
          place = static_cast<std::uint32_t>(cells_.size());
        }
        cells_[place - 1].add(value, second_.values[i]);
      }
    }
  }

  std::string name(Index row, Index column) const {
    std::vector<Index> coordinates;
    for (const auto& [axis, id] : {std::pair(&first_.rows, row),
                                   std::pair(&kernel_.input.contraction->free_axis(), column)}) {
      for (std::size_t position = 0; position < axis->modes.size(); ++position) {
        axis->look_up(position, {&coordinates.emplace_back(id), 1});
        coordinates.back() = mode_label(coordinates.back());
      }
    }
    return fmt::format("the entry at ({})", fmt::join(coordinates, ", "));
  }

  const SparseProduct& product_;
  const Kernel& kernel_;
  const Matrix& first_;
  const SecondMatrix<T>& second_;
  Decoded<T> window_;
  Buffer<std::uint32_t> places_;  ///< Of each column's cell, from 1.
  Buffer<Index> columns_;
  Buffer<Cell<T>> cells_;
  ExpectedElements expected_;
  Buffer<T> with_zeros_;
};

// The blocks do not depend on the thread count, so neither does the checksum's rounding.
template <class T>
CheckResult check_rows(const SparseProduct& product) {
  const Kernel& kernel = product.kernel();
  const SecondMatrix<T> second(*kernel.input.contraction, kernel.problem().dtype);
  const Index rows = kernel.input.matrix.rows.count;
  std::vector<CheckResult> blocks(std::min(rows, std::max<Index>(256, rows / batch_size)));
  std::atomic<Index> taken = 0;
  parallel_for(static_cast<Index>(worker_count()), [&](Index /*worker*/) {
    RowChecker<T> checker(product, second);
    for (Index block = taken++; block < blocks.size(); block = taken++) {
      stop_if_asked();
      blocks[block] = checker.check(share(rows, block, blocks.size()));
    }
  });
  CheckResult whole;
  for (const CheckResult& block : blocks) whole.include(block);
  return whole;
}

}  // namespace

double bytes_of_checked_product(const SparseInput& input, const Problem& problem) {
  const Matrix& second = input.contraction->second();
  const Index own =
      second.nnz() * (sizeof(std::uint32_t) + problem.element_bytes()) +
      second.rows.count * sizeof(Index) +
      second.columns.count * sizeof(std::uint32_t) * static_cast<Index>(worker_count());
  return expected_bytes(*input.contraction, problem.dtype) + static_cast<double>(own);
}

CheckResult check_product(const SparseProduct& product) {
  CheckResult verdict{unbounded, 0, product.find_malformed_offsets()};
  if (verdict.fault) return verdict;
  with_wrapping_real(product.kernel().problem().dtype,
                     [&]<class T>(T) { verdict = check_rows<T>(product); });
  return verdict;
}

}  // namespace spbench
