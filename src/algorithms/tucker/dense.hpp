#pragma once

#include <span>

#include "algorithms/block_product.hpp"
#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "data/dense/view.hpp"

namespace spbench::hooi {

/// A row-major matrix of doubles, padded as a BlockProduct needs. It starts as zeros.
class Dense {
 public:
  Dense(Index rows, Index columns)
      : rows_(rows),
        columns_(columns),
        step_(padded<double>(columns)),
        elements_(round_up(rows, tile_rows) * step_, 0) {}
  explicit Dense(View<double> source) : Dense(source.rows, source.columns) {
    copy_elements(source, view());
  }

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  /// A View has no constant form.
  View<double> view() const {
    return {const_cast<double*>(elements_.data()), rows_, columns_, false, step_};
  }
  /// With the padding.
  std::span<double> elements() { return elements_; }

  /// To the top left corner of `target`.
  static void copy_elements(View<double> source, View<double> target) {
    source.for_each({0, source.rows}, [&](Index position, Index i, Index j) {
      target.at(i, j) = source.first[position];
    });
  }

 private:
  Index rows_;
  Index columns_;
  Index step_;
  Buffer<double> elements_;
};

}  // namespace spbench::hooi
