#include "kernels/primitives/spmm/expected_rows.hpp"

#include <algorithm>

#include "base/modern_cpu.hpp"

namespace spbench {
namespace {

/// The entries are decoded in batches, so a row may arrive in several pieces.
template <class T>
class RowSummer {
 public:
  struct Piece {
    const T* values;
    const Index* columns;
    Index length;
    bool starts_row;
    bool ends_row;
  };

  RowSummer(const ReferenceInput& input, ExpectedElements& target)
      : k_(input.problem.k),
        operand_(input.operands.front()->as<T>()),
        strictness_(input.strictness),
        target_(target),
        wide_(k_ / lanes),
        narrow_(k_ % lanes) {}

  /// `row` counts from the target's first.
  void add(const Piece& piece, Index row) {
    Terms terms = piece.starts_row ? Terms(strictness_) : terms_;
    for (Index i = 0; i < piece.length; ++i) terms.add(piece.values[i]);
    terms_ = terms;
    const Index k = k_;
    Index c = 0;
    for (; c + lanes <= k; c += lanes) add_to(wide_[c / lanes], piece, terms, row * k, c);
    for (; c < k; ++c) add_to(narrow_[c % lanes], piece, terms, row * k, c);
  }

 private:
  static constexpr Index lanes = widest_exact_sum<T>;

  template <class Sum>
  void add_to(Sum& unfinished, const Piece& piece, const Terms& terms, Index row_start, Index c) {
    Sum sum;
    if (!piece.starts_row) sum = unfinished;
    for (Index i = 0; i < piece.length; ++i)
      sum.add(piece.values[i], operand_ + piece.columns[i] * k_ + c);
    if (piece.ends_row) {
      sum.write(terms, target_, row_start + c);
    } else {
      unfinished = sum;
    }
  }

  Index k_;
  const T* operand_;
  Strictness strictness_;
  ExpectedElements& target_;
  // Of a row whose next piece is still to come.
  Terms terms_{strictness_};
  Buffer<ExactSum<T, lanes>> wide_;
  Buffer<ExactSum<T>> narrow_;
};

template <class T>
void expect_rows(const ReferenceInput& input, Range rows, ExpectedElements& target) {
  const Matrix& matrix = input.sparse.matrix;
  Buffer<Index> offsets;
  matrix.row_offsets.read({rows.begin, rows.end + 1}, offsets);
  Buffer<Index> columns;
  Buffer<T> values;
  RowSummer<T> summer(input, target);
  Range batch{offsets.front(), offsets.front()};
  Index row = 0;
  bool starts_row = true;
  while (row < rows.size()) {
    batch = {batch.end, std::min(batch.end + batch_size, offsets.back())};
    matrix.column_ids.read(batch, columns);
    values.resize(batch.size());
    matrix.read_elements(batch, input.problem.dtype, values.data());
    const auto sum_batch = [&] {
      for (Index done = 0; row < rows.size(); ++row) {
        const bool ends_row = offsets[row + 1] <= batch.end;
        const Index end = std::min(offsets[row + 1], batch.end) - batch.begin;
        summer.add({values.data() + done, columns.data() + done, end - done, starts_row, ends_row},
                   row);
        done = end;
        starts_row = ends_row;
        if (!ends_row) return;
      }
    };
    if constexpr (std::floating_point<T>) {
      at_full_speed(sum_batch);
    } else {
      sum_batch();
    }
  }
}

}  // namespace

void expect_product_rows(const ReferenceInput& input, Range rows, ExpectedElements& target) {
  with_element(input.problem.dtype, [&]<class T>(T) { expect_rows<T>(input, rows, target); });
}

}  // namespace spbench
