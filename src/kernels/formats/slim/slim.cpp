#include "kernels/formats/slim/slim.hpp"

#include "kernels/formats/slim/plan.hpp"
#include "kernels/formats/slim/plan_text.hpp"
#include "kernels/primitives/spmm/spmm.hpp"
#include "spbench/run.hpp"

namespace spbench {
namespace {

using kernel::SlimArray;

class PackedSlim : public PackedMatrix {
 public:
  PackedSlim(const Matrix& matrix, const Problem& problem, const Team& team)
      : PackedMatrix(matrix, problem),
        plan_(matrix, problem, team),
        windows_(declare(SlimArray::windows, plan_.windows.size(), sizeof(kernel::SlimWindow))),
        bands_(declare(SlimArray::bands, totals().first_band, sizeof(kernel::SlimBand))),
        groups_(declare(SlimArray::groups, totals().first_group, sizeof(kernel::SlimGroup))),
        row_order_(declare(SlimArray::row_order, totals().first_listed_row, sizeof(kernel::U16))),
        tiers_(declare(SlimArray::tiers, totals().first_tier, sizeof(kernel::SlimTier))),
        masks_(declare(SlimArray::masks, totals().first_mask, sizeof(kernel::U16))),
        columns_(declare(SlimArray::columns, totals().first_column + kernel::slim_lookahead,
                         plan_.column_bytes)),
        values_(declare(SlimArray::values, totals().first_entry + kernel::slim_lookahead,
                        plan_.coding.bytes_an_entry())),
        table_(declare(SlimArray::table, plan_.coding.table().size(), problem.element_bytes())),
        column_order_(
            declare(SlimArray::column_order, plan_.column_order.size(), sizeof(kernel::U32))),
        segment_offsets_(declare(SlimArray::segment_offsets,
                                 plan_.segments ? plan_.segments->offsets.size() : 0,
                                 sizeof(kernel::U32))),
        segments_(declare(SlimArray::segments, plan_.segments ? plan_.segments->ids.size() : 0,
                          sizeof(kernel::U32))) {}

  Workspace workspace() const override {
    Workspace needs = PackedMatrix::workspace();
    const Index collected_rows =
        plan_.collects_unaligned_rows ? problem().parts() * kernel::spmm_window_rows : 0;
    needs.scratch_bytes = static_cast<double>(
        problem().parts() * kernel::slim_thread_bytes +
        (column_order_.count() + collected_rows + (plan_.segments ? totals().first_row : 0)) *
            problem().row_bytes());
    return needs;
  }

  Index index_bits() const override { return 8 * plan_.column_bytes; }

  std::string detail() const override { return slim::detail_of(plan_, matrix()); }
  KernelCode code() const override { return slim::code_for(plan_, matrix(), problem()); }

  Cuts assemble(const Team& /*team*/) override {
    Cuts cuts = plan_.cuts(problem().parts());
    if (!plan_.segments) return cuts;
    const auto rows = cut_by_cost(matrix().rows.count, problem().parts(),
                                  [&](Index row) { return segment_offsets_.index(row) + row; });
    for (Index i = 0; i < cuts.size(); ++i) cuts[i].row = rows[i];
    return cuts;
  }

 private:
  /// One thread's buffers.
  struct Batch {
    slim::RowGroups rows;
    Buffer<Index> targets{};  ///< Empty if the window keeps the order of its entries.
    Buffer<Index> columns{};
    Numbers numbers{};
    Buffer<std::byte> codes{};
  };

  /// The window after the last, whose positions are the sizes of the arrays.
  const kernel::SlimWindow& totals() const { return plan_.windows.back(); }

  void fill(const Team& team) override {
    Buffer<std::uint32_t> new_columns(plan_.column_order.size());
    for (std::uint32_t position = 0; position < new_columns.size(); ++position) {
      new_columns[plan_.column_order[position]] = position;
    }
    run_cuts(team, plan_.cuts(problem().parts()), [&](Range /*rows*/, Range windows) {
      Batch batch{{*plan_.stored, plan_.slice, plan_.tuning}};
      for (Index i = windows.begin; i < windows.end; ++i) {
        pack_rows(i, batch);
        pack_values(i, batch);
        pack_columns(i, new_columns, batch);
        if (!plan_.segments)
          report_packed({plan_.entries_of(windows.begin).begin, plan_.entries_of(i).end});
      }
    });
    columns_.zero({totals().first_column, columns_.count()});
    values_.zero({totals().first_entry, values_.count()});
    windows_.copy(plan_.windows.data(), plan_.windows.size(), 0);
    column_order_.copy(plan_.column_order.data(), plan_.column_order.size(), 0);
    store_elements(problem().dtype, plan_.coding.table(), table_.at(0));
    if (!plan_.segments) return;
    segment_offsets_.store_indices(plan_.segments->offsets, 0);
    segments_.store_indices(plan_.segments->ids, 0);
    plan_.segments->matrix = {};
  }

  void pack_rows(Index index, Batch& batch) {
    const kernel::SlimWindow& window = plan_.windows[index];
    slim::RowGroups& rows = batch.rows;
    rows.assign(plan_.rows_of(index));
    bands_.copy(rows.bands().data(), rows.bands().size(), window.first_band);
    groups_.copy(rows.groups().data(), rows.groups().size(), window.first_group);
    row_order_.copy(rows.row_order().data(), rows.row_order().size(), window.first_listed_row);
    batch.targets.clear();
    if (rows.keeps_entry_order()) return;
    masks_.store_indices(rows.place_entries(batch.targets), window.first_mask);
    const auto tiers = rows.tiers().list();
    tiers_.copy(tiers.data(), tiers.size(), window.first_tier);
  }

  void pack_values(Index index, Batch& batch) {
    if (values_.width() == 0) return;
    for_each_batch(plan_.entries_of(index), [&](Range entries) {
      plan_.stored->read_numbers(entries, batch.numbers);
      if (batch.targets.empty())
        return plan_.coding.encode(batch.numbers, values_.at(entries.begin));
      batch.codes.resize(entries.size() * values_.width());
      plan_.coding.encode(batch.numbers, batch.codes.data());
      const Index done = entries.begin - plan_.windows[index].first_entry;
      values_.scatter(batch.codes.data(), std::span(batch.targets).subspan(done, entries.size()));
    });
  }

  void pack_columns(Index index, const Buffer<std::uint32_t>& new_columns, Batch& batch) {
    const kernel::SlimWindow window = plan_.windows[index];
    const auto renumber = [&] {
      if (new_columns.empty()) {
        for (Index& column : batch.columns) column -= window.base_column;
      } else {
        for (Index& column : batch.columns) column = new_columns[column];
      }
    };
    if (!batch.rows.bands().empty()) {
      batch.rows.lay_out_columns(batch.targets, batch.columns);
      renumber();
      return columns_.store_indices(batch.columns, window.first_column);
    }
    // Bands and tiers in earlier windows have moved the columns away from the values.
    columns_.zero({window.first_column + plan_.entries_of(index).size(),
                   plan_.windows[index + 1].first_column});
    for (Index& target : batch.targets) target -= window.first_entry - window.first_column;
    for_each_batch(plan_.entries_of(index), [&](Range entries) {
      plan_.stored->column_ids.read(entries, batch.columns);
      renumber();
      const Index done = entries.begin - window.first_entry;
      if (batch.targets.empty())
        return columns_.store_indices(batch.columns, window.first_column + done);
      columns_.scatter_indices(batch.columns,
                               std::span(batch.targets).subspan(done, entries.size()));
    });
  }

  slim::Plan plan_;
  FormatArray& windows_;
  FormatArray& bands_;
  FormatArray& groups_;
  FormatArray& row_order_;
  FormatArray& tiers_;
  FormatArray& masks_;
  FormatArray& columns_;
  FormatArray& values_;
  FormatArray& table_;
  FormatArray& column_order_;
  FormatArray& segment_offsets_;
  FormatArray& segments_;
};

}  // namespace

Format slim_format() {
  return {
      .name = "slim",
      .summary = "rows grouped by length; indices and values in the fewest bytes that are exact",
      .in_default_sweep = true,
      .can_replace_matrix = true,
      .parameters = {slim::tuning_parameter()},
      .variants = {{.name = "slim",
                    .summary = "SIMD over several short rows at once, or along one long row",
                    .kernels = product_kernels(plan_as<PackedSlim>)}}};
}

}  // namespace spbench
