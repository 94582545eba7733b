#include "formats/slim/slim.hpp"

#include <fmt/format.h>

#include "formats/slim/plan.hpp"
#include "formats/slim/row_groups.hpp"

namespace spbench {
namespace {

class PackedSlim : public PackedMatrix {
 public:
  PackedSlim(const Matrix& matrix, const Problem& problem, const Team& team)
      : PackedMatrix(matrix, problem),
        plan_(matrix, problem, team),
        windows_(declare(plan_.windows.size(), sizeof(kernel::SlimWindow))),
        groups_(declare(plan_.windows.back().first_group, sizeof(kernel::SlimGroup))),
        places_(declare(plan_.windows.back().first_place, sizeof(kernel::U16))),
        columns_(declare(matrix.nnz() + kernel::slim_lookahead, plan_.column_bytes)),
        values_(declare(columns_.count(), plan_.coding.bytes_an_entry())),
        table_(declare(plan_.coding.table().size(), problem.element_bytes())),
        column_order_(declare(plan_.column_order.size(), sizeof(std::uint32_t))) {}

  Workspace workspace() const override {
    Workspace needs = PackedMatrix::workspace();
    needs.scratch_bytes = static_cast<double>(column_order_.count() * problem().element_bytes());
    return needs;
  }

  Index index_bits() const override { return 8 * plan_.column_bytes; }

  std::string detail() const override {
    return fmt::format("values={} columns=u{}{}{}{}", plan_.coding.name(), index_bits(),
                       plan_.column_order.empty() ? "" : " order=popular",
                       plan_.streaming ? " stream=on" : "",
                       plan_.prefetching ? " prefetch=on" : "");
  }

  KernelCode code() const override {
    const std::string settings =
        fmt::format("Case, U{}, {}, {}, {}", index_bits(), plan_.coding.kernel_type(),
                    plan_.streaming, plan_.prefetching);
    if (problem().k > 1) {
      return {"formats/slim/spmm.kernel.hpp", fmt::format("SlimSpmm<{}>", settings)};
    }
    return {"formats/slim/spmv.kernel.hpp",
            fmt::format("SlimSpmv<{}, {}>", settings, !plan_.column_order.empty())};
  }

  Cuts assemble(const Team& /*team*/) override { return plan_.cuts(problem().parts()); }

 private:
  /// One thread's buffers.
  struct Batch {
    slim::RowGroups rows;
    Buffer<Index> targets;
    Buffer<Index> columns;
    Numbers numbers;
    Buffer<std::byte> codes;
  };

  void fill(const Team& team) override {
    Buffer<std::uint32_t> ranks(plan_.column_order.size());
    for (std::uint32_t rank = 0; rank < ranks.size(); ++rank) {
      ranks[plan_.column_order[rank]] = rank;
    }
    run_cuts(team, plan_.cuts(problem().parts()), [&](Range /*rows*/, Range windows) {
      Batch batch;
      for (Index i = windows.begin; i < windows.end; ++i) pack_window(i, ranks, batch);
    });
    columns_.zero({matrix().nnz(), columns_.count()});
    windows_.copy(plan_.windows.data(), plan_.windows.size(), 0);
    column_order_.copy(plan_.column_order.data(), plan_.column_order.size(), 0);
    store_elements(problem().dtype, plan_.coding.table(), table_.at(0));
  }

  void pack_window(Index index, const Buffer<std::uint32_t>& ranks, Batch& batch) {
    const kernel::SlimWindow window = plan_.windows[index];
    batch.rows.assign(matrix(), plan_.rows_of(index));
    groups_.copy(batch.rows.groups().data(), batch.rows.groups().size(), window.first_group);
    places_.copy(batch.rows.places().data(), batch.rows.places().size(), window.first_place);
    const bool reorders = !batch.rows.keeps_entry_order(plan_.slice_rows);
    if (reorders) batch.rows.place_entries(plan_.slice_rows, batch.targets);

    for_each_batch(plan_.entries_of(index), [&](Range entries) {
      matrix().column_ids.read(entries, batch.columns);
      if (ranks.empty()) {
        for (Index& column : batch.columns) column -= window.base_column;
      } else {
        for (Index& column : batch.columns) column = ranks[column];
      }
      std::span<const Index> targets;
      if (reorders) {
        targets =
            std::span(batch.targets).subspan(entries.begin - window.first_entry, entries.size());
        columns_.scatter_indices(batch.columns, targets);
      } else {
        columns_.store_indices(batch.columns, entries.begin);
      }
      if (values_.width() == 0) return;
      matrix().read_numbers(entries, batch.numbers);
      batch.codes.resize(targets.size() * values_.width());
      plan_.coding.encode(batch.numbers, reorders ? batch.codes.data() : values_.at(entries.begin));
      values_.scatter(batch.codes.data(), targets);
    });
  }

  slim::Plan plan_;
  FormatArray& windows_;
  FormatArray& groups_;
  FormatArray& places_;
  FormatArray& columns_;
  FormatArray& values_;
  FormatArray& table_;
  FormatArray& column_order_;
};

}  // namespace

Format slim_format() {
  return {.name = "slim",
          .summary = "rows grouped by length, with the narrowest exact indices and values",
          .in_default_sweep = true,
          .variants = {{.name = "slim",
                        .summary = "explicit SIMD, across short rows and along long ones",
                        .plan = plan_as<PackedSlim>}}};
}

}  // namespace spbench
