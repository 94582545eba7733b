#include "kernels/formats/csc/csc.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "kernels/formats/csc/csc.kernel.hpp"
#include "kernels/formats/cuts.hpp"
#include "kernels/formats/packing.hpp"
#include "kernels/primitives/spmm/spmm.hpp"

namespace spbench {
namespace {

constexpr std::string_view split_key = "csc-split";

std::string normalize_split(const std::string& value) {
  if (value == "rows" || value == "columns") return value;
  if (value == "auto") return "";
  throw InputError(excerpt(value) + " is not one of auto, rows, columns");
}

/// Each band reads all of the operand once, while each private result is zeroed, written and read.
bool splits_rows(const Matrix& matrix, const Problem& problem) {
  const std::string asked = problem.parameter(split_key);
  return asked.empty() ? 3 * matrix.rows.count >= matrix.columns.count : asked == "rows";
}

class PackedCsc : public PackedMatrix {
 public:
  PackedCsc(const Matrix& matrix, const Problem& problem, const Team& /*team*/)
      : PackedMatrix(matrix, problem),
        by_rows_(splits_rows(matrix, problem)),
        starts_(declare((by_rows_ ? problem.parts() : 1) * matrix.columns.count + 1,
                        standard_index_bytes(matrix, problem.index_width))),
        rows_(declare(matrix.nnz() + kernel::csc_lookahead, starts_.width())),
        values_(declare(matrix.nnz(), problem.element_bytes())) {}

  Workspace workspace() const override {
    Workspace needs = PackedMatrix::workspace();
    const Index private_results = by_rows_ ? 0 : problem().parts() - 1;
    needs.scratch_bytes =
        needs.result_rows * static_cast<double>(private_results * problem().row_bytes());
    return needs;
  }

  Index index_bits() const override { return 8 * rows_.width(); }
  std::string detail() const override { return by_rows_ ? "split=rows" : "split=columns"; }

  KernelCode code() const override {
    return {{"kernels/formats/csc/csc.kernel.hpp"},
            fmt::format("CscBy{}<Case, U{}>", by_rows_ ? "Rows" : "Columns", index_bits())};
  }

  Cuts assemble(const Team& /*team*/) override { return by_rows_ ? bands() : column_cuts(); }

 private:
  Cuts bands() const {
    return cut_slices(matrix(), problem(), 1,
                      [&](Index row) { return matrix().row_offsets[row] + row; });
  }

  /// A cut's position is a column.
  Cuts column_cuts() const {
    Cuts cuts = make_cuts(matrix(), problem(), cut_rows_evenly);
    const auto columns = cut_by_cost(matrix().columns.count, problem().parts(),
                                     [&](Index column) { return starts_.index(column) + column; });
    for (Index i = 0; i < cuts.size(); ++i) cuts[i].position = columns[i];
    return cuts;
  }

  /// A counting sort by column, in which each thread takes a band of rows.
  void fill(const Team& team) override {
    const Cuts cuts = bands();
    std::vector<Buffer<Index>> next(problem().parts());
    const auto for_each_batch_of_band = [&](auto body) {
      team.run([&](int thread) {
        const auto band = static_cast<Index>(thread);
        next[band].resize(matrix().columns.count, 0);
        Buffer<Index> columns;
        const Range entries{matrix().row_offsets[cuts[band].row],
                            matrix().row_offsets[cuts[band + 1].row]};
        for_each_batch(entries, [&](Range batch) {
          matrix().column_ids.read(batch, columns);
          body(batch, columns, next[band]);
        });
      });
    };
    for_each_batch_of_band([](Range, const Buffer<Index>& columns, Buffer<Index>& counts) {
      for (const Index column : columns) ++counts[column];
    });
    turn_counts_into_starts(next);
    if (!by_rows_) touch_by_columns(team);
    for_each_batch_of_band([&](Range entries, Buffer<Index>& targets, Buffer<Index>& cursors) {
      for (Index& place : targets) place = cursors[place]++;
      Buffer<Index> rows;
      matrix().read_row_ids(entries, rows);
      rows_.scatter_indices(rows, targets);
      values_.scatter_values(matrix(), problem().dtype, entries.begin, targets);
    });
    rows_.zero({matrix().nnz(), rows_.count()});
  }

  void turn_counts_into_starts(std::vector<Buffer<Index>>& bands) {
    const Index columns = matrix().columns.count;
    Index start = 0;
    if (by_rows_) {
      for (Index band = 0; band < bands.size(); ++band) {
        for (Index& count : bands[band]) start += std::exchange(count, start);
        starts_.store_indices(bands[band], band * columns);
      }
    } else {
      for (Index column = 0; column < columns; ++column) {
        for (Buffer<Index>& counts : bands) start += std::exchange(counts[column], start);
      }
      starts_.store_indices(bands.front(), 0);
    }
    starts_.set_index(starts_.count() - 1, start);
  }

  /// The sort would place the pages by rows.
  void touch_by_columns(const Team& team) {
    run_cuts(team, column_cuts(), [&](Range /*rows*/, Range columns) {
      const Range entries{starts_.index(columns.begin), starts_.index(columns.end)};
      rows_.zero(entries);
      values_.zero(entries);
    });
  }

  bool by_rows_;
  FormatArray& starts_;
  FormatArray& rows_;
  FormatArray& values_;
};

}  // namespace

Format csc_format() {
  return {
      .name = "csc",
      .summary = "compressed sparse columns",
      .parameters = {{split_key,
                      "Whether csc divides the 'rows' or the 'columns' among the threads;\n"
                      "'auto' chooses by the matrix's shape [auto]",
                      normalize_split}},
      .variants = {
          {.name = "csc",
           .summary = "each thread adds into its own band of rows, or its own copy of the result",
           .kernels = product_kernels(plan_as<PackedCsc>)}}};
}

}  // namespace spbench
