#pragma once

#include <algorithm>
#include <memory>

#include "base/index.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "data/dense/dense_form.hpp"
#include "data/tensor/contraction.hpp"
#include "data/tensor/matrix.hpp"
#include "kernels/formats/format_array.hpp"
#include "kernels/formats/packed.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/primitives/spgemm/spgemm.hpp"

namespace spbench::spgemm {

/// The base of the formats that hold both matrices of a contraction.
class PackedProduct : public Packed {
 public:
  PackedProduct(const SparseInput& input, const Problem& problem)
      : Packed(problem), contraction_(input.contraction) {}

  double result_bytes(std::size_t /*mode*/) const final {
    return expected_bytes(*contraction_, problem().dtype);
  }
  DenseForm result_form(std::size_t /*mode*/) const final { return {}; }

 protected:
  const Contraction& contraction() const { return *contraction_; }
  const Matrix& first() const { return contraction_->first(); }
  const Matrix& second() const { return contraction_->second(); }
  /// Enough for any count of either matrix's entries, rows or columns.
  Index largest_count() const {
    return std::max({first().nnz(), first().rows.count, first().columns.count, second().nnz(),
                     second().columns.count});
  }

  static void copy_offsets(const Matrix& matrix, FormatArray& target, const Team& team) {
    team.run_shares(matrix.rows.count + 1, [&](Range rows) {
      Buffer<Index> offsets;
      for_each_batch(rows, [&](Range batch) {
        matrix.row_offsets.read(batch, offsets);
        target.store_indices(offsets, batch.begin);
      });
    });
  }

 private:
  std::shared_ptr<const Contraction> contraction_;
};

}  // namespace spbench::spgemm
