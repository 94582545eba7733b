#include "kernels/formats/dia/dia.hpp"

#include <fmt/format.h>

#include <bit>

#include "base/text.hpp"
#include "kernels/formats/cuts.hpp"
#include "kernels/formats/packing.hpp"
#include "kernels/primitives/spmm/spmm.hpp"

namespace spbench {
namespace {

/// Counted from the bottom left corner.
Index diagonal_of(const Matrix& matrix, Index row, Index column) {
  return column + (matrix.rows.count - 1 - row);
}

Buffer<Index> occupied_diagonals(const Matrix& matrix, const Team& team) {
  Buffer<Index> marks(divide_up(matrix.rows.count + matrix.columns.count, 64), 0);
  team.run_shares(matrix.rows.count, [&](Range rows) {
    for_each_row_batch(matrix, rows, 1, [&](const RowBatch& batch) {
      for (Index row = batch.rows.begin; row < batch.rows.end; ++row) {
        for (const Index column : batch.columns_of(row)) {
          mark_bit(marks.data(), diagonal_of(matrix, row, column));
        }
      }
    });
  });
  Buffer<Index> diagonals;
  for (Index word = 0; word < marks.size(); ++word) {
    for (Index bits = marks[word]; bits != 0; bits &= bits - 1) {
      diagonals.push_back(64 * word + static_cast<Index>(std::countr_zero(bits)));
    }
  }
  return diagonals;
}

class PackedDia : public PackedMatrix {
 public:
  PackedDia(const Matrix& matrix, const Problem& problem, const Team& team)
      : PackedMatrix(matrix, problem),
        // Several vectors of sums hide the latency of each. SpMM has its vectors along k.
        height_(problem.k == 1 ? 4 * cache_line_bytes / problem.element_bytes() : 1),
        diagonals_(occupied_diagonals(matrix, team)),
        ids_(declare(diagonals_.size(),
                     index_bytes_for(std::max(matrix.rows.count, matrix.columns.count),
                                     problem.index_width))),
        values_(declare(slots(), problem.element_bytes())) {
    limit_padding(matrix, problem, slots(), counted(diagonals_.size(), "diagonal", "diagonals"));
  }

  Index index_bits() const override { return 8 * ids_.width(); }

  std::string detail() const override {
    return fmt::format("diagonals={} {}", diagonals_.size(),
                       padding_detail(matrix(), values_.count(), streams()));
  }

  KernelCode code() const override {
    return {{"kernels/formats/dia/dia.kernel.hpp"},
            fmt::format("Dia<Case, U{}, {}, {}>", index_bits(), height_, streams())};
  }

  Cuts assemble(const Team& /*team*/) override { return cuts(); }

 private:
  double slots() const {
    return static_cast<double>(round_up(matrix().rows.count, height_)) *
           static_cast<double>(diagonals_.size());
  }
  bool streams() const { return problem().should_stream(matrix().rows.count, height_); }
  Cuts cuts() const {
    return cut_slices(matrix(), problem(), height_, [](Index i) { return i; });
  }

  void fill(const Team& team) override {
    ids_.store_indices(diagonals_, 0);
    const Index count = diagonals_.size();
    run_cuts(team, cuts(), [&](Range rows, Range /*slices*/) {
      Buffer<Index> targets;
      for_each_row_batch(matrix(), rows, height_, [&](const RowBatch& batch) {
        values_.zero({batch.rows.begin * count, round_up(batch.rows.end, height_) * count});
        targets.clear();
        for (Index row = batch.rows.begin; row < batch.rows.end; ++row) {
          const Index first = (row - row % height_) * count + row % height_;
          Index diagonal = 0;
          for (const Index column : batch.columns_of(row)) {
            while (diagonals_[diagonal] != diagonal_of(matrix(), row, column)) ++diagonal;
            targets.push_back(first + diagonal * height_);
          }
        }
        values_.scatter_values(matrix(), problem().dtype, batch.first_entry(), targets);
      });
    });
  }

  Index height_;
  Buffer<Index> diagonals_;
  FormatArray& ids_;
  FormatArray& values_;
};

}  // namespace

Format dia_format() {
  return {.name = "dia",
          .summary = "whole diagonals, with no column indices",
          .variants = {{.name = "dia",
                        .summary = "SIMD along the diagonals; threads get equal numbers of rows",
                        .kernels = product_kernels(plan_as<PackedDia>)}}};
}

}  // namespace spbench
