#include "kernels/formats/csc/csc.hpp"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "base/suggestion.hpp"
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
  throw InputError(not_one_of(value, {"auto", "rows", "columns"}));
}

/// Each band reads all of the operand once, while each private result is zeroed, written and read.
/// Many private results, with the counts that pack them, would also outgrow the matrix.
bool splits_rows(const Matrix& matrix, const Problem& problem) {
  const std::string asked = problem.parameter(split_key);
  if (!asked.empty()) return asked == "rows";
  const auto real = [](Index count) { return static_cast<double>(count); };
  const double bytes_a_thread = real(matrix.rows.count) * real(problem.row_bytes()) +
                                real(matrix.columns.count) * sizeof(Index);
  return 3 * matrix.rows.count >= matrix.columns.count ||
         (problem.threads - 2) * bytes_a_thread > real(matrix.nnz() * problem.element_bytes());
}

/// The columns in which one band has entries, numbered in their order.
class UsedColumns {
 public:
  UsedColumns() = default;
  UsedColumns(const Matrix& matrix, Range entries)
      : marks_(divide_up(matrix.columns.count, 64), 0) {
    Buffer<Index> columns;
    for_each_batch(entries, [&](Range batch) {
      matrix.column_ids.read(batch, columns);
      for (const Index column : columns) marks_[column / 64] |= Index{1} << column % 64;
    });
    for (const Index word : marks_) {
      earlier_.push_back(count_);
      count_ += static_cast<Index>(std::popcount(word));
    }
  }

  Index count() const { return count_; }
  Index number_of(Index column) const {
    const Index lower = marks_[column / 64] & ((Index{1} << column % 64) - 1);
    return earlier_[column / 64] + static_cast<Index>(std::popcount(lower));
  }

 private:
  Buffer<Index> marks_;
  Buffer<Index> earlier_;
  Index count_ = 0;
};

class PackedCsc : public PackedMatrix {
 public:
  PackedCsc(const Matrix& matrix, const Problem& problem, const Team& team)
      : PackedMatrix(matrix, problem),
        by_rows_(splits_rows(matrix, problem)),
        used_(find_used_columns(team)),
        starts_(declare(first_column_of(by_rows_ ? problem.parts() : 1) + 1,
                        standard_index_bytes(matrix, problem.index_width))),
        rows_(declare(matrix.nnz() + kernel::csc_lookahead, starts_.width())),
        values_(declare(matrix.nnz(), problem.element_bytes())),
        columns_(declare(lists_columns() ? starts_.count() - 1 : 0, starts_.width())) {}

  Workspace workspace() const override {
    Workspace needs = PackedMatrix::workspace();
    const Index private_results = by_rows_ ? 0 : problem().parts() - 1;
    needs.scratch_bytes =
        needs.result_rows * static_cast<double>(private_results * problem().row_bytes());
    return needs;
  }

  Index index_bits() const override { return 8 * rows_.width(); }
  std::string detail() const override {
    return lists_columns() ? "split=rows columns=listed"
           : by_rows_      ? "split=rows"
                           : "split=columns";
  }

  KernelCode code() const override {
    return {{"kernels/formats/csc/csc.kernel.hpp"},
            by_rows_ ? fmt::format("CscByRows<Case, U{}, {}>", index_bits(), lists_columns())
                     : fmt::format("CscByColumns<Case, U{}>", index_bits())};
  }

  /// A cut's position is among the stored columns.
  Cuts assemble(const Team& /*team*/) override {
    if (!by_rows_) return column_cuts();
    Cuts cuts = bands();
    for (Index band = 0; band < cuts.size(); ++band) cuts[band].position = first_column_of(band);
    return cuts;
  }

 private:
  /// Many bands have few entries for each column, and then store only the columns that they use.
  std::vector<UsedColumns> find_used_columns(const Team& team) const {
    const Index parts = problem().parts();
    if (!by_rows_ || parts <= 2 || matrix().columns.count <= matrix().nnz() / 8 / parts) return {};
    std::vector<UsedColumns> used(parts);
    const Cuts cuts = bands();
    team.run_shares(parts, [&](Range own) {
      for (Index band = own.begin; band < own.end; ++band)
        used[band] = {matrix(), entries_of(cuts, band)};
    });
    return used;
  }
  bool lists_columns() const { return !used_.empty(); }
  Index columns_of(Index band) const {
    return lists_columns() ? used_[band].count() : matrix().columns.count;
  }
  Index first_column_of(Index band) const {
    Index first = 0;
    for (Index earlier = 0; earlier < band; ++earlier) first += columns_of(earlier);
    return first;
  }

  Range entries_of(const Cuts& cuts, Index band) const {
    return {matrix().row_offsets[cuts[band].row], matrix().row_offsets[cuts[band + 1].row]};
  }

  Cuts bands() const {
    return cut_slices(matrix(), problem(), 1,
                      [&](Index row) { return matrix().row_offsets[row] + row; });
  }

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
        next[band].resize(columns_of(band), 0);
        const Index first = first_column_of(band);
        Buffer<Index> columns;
        for_each_batch(entries_of(cuts, band), [&](Range batch) {
          matrix().column_ids.read(batch, columns);
          for (Index i = 0; lists_columns() && i < columns.size(); ++i) {
            const Index number = used_[band].number_of(columns[i]);
            columns_.set_index(first + number, std::exchange(columns[i], number));
          }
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
        starts_.store_indices(bands[band], first_column_of(band));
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
  std::vector<UsedColumns> used_;  ///< For each band, if they list their columns.
  FormatArray& starts_;
  FormatArray& rows_;
  FormatArray& values_;
  FormatArray& columns_;
};

}  // namespace

Format csc_format() {
  return {
      .name = "csc",
      .summary = "compressed sparse columns",
      .parameters = {{split_key,
                      "Whether csc divides the 'rows' or the 'columns' among the threads; "
                      "'auto' chooses by the matrix's shape [auto]",
                      normalize_split}},
      .variants = {
          {.name = "csc",
           .summary = "each thread adds into its own band of rows, or its own copy of the result",
           .kernels = product_kernels(plan_as<PackedCsc>)}}};
}

}  // namespace spbench
