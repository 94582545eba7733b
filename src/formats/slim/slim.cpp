#include "formats/slim/slim.hpp"

#include <fmt/format.h>

#include <array>

#include "core/dtype.hpp"
#include "formats/packing.hpp"
#include "formats/slim/plan.hpp"
#include "formats/slim/row_groups.hpp"

namespace spbench {
namespace {

template <class T>
void permute(Buffer<T>& items, const Buffer<std::uint32_t>& sources, Buffer<T>& spare) {
  spare.resize(items.size());
  std::ranges::transform(sources, spare.begin(), [&](Index source) { return items[source]; });
  items.swap(spare);
}

class PackedSlim : public PackedMatrix {
 public:
  PackedSlim(const Matrix& matrix, const Problem& problem, const Team& team)
      : problem_(problem),
        plan_(matrix, problem, team),
        groups_(plan_.windows.back().first_group),
        places_(plan_.windows.back().first_place),
        columns_(plan_.column_array_bytes()),
        values_(plan_.value_array_bytes()),
        table_(plan_.coding.table().size() * element_bytes(problem.dtype)),
        view_{plan_.windows.data(),
              groups_.data(),
              places_.data(),
              columns_.as(),
              values_.as(),
              table_.as(),
              plan_.column_order.data(),
              plan_.column_order.size()} {
    Buffer<std::uint32_t> ranks(plan_.column_order.size());
    for (std::uint32_t rank = 0; rank < ranks.size(); ++rank)
      ranks[plan_.column_order[rank]] = rank;
    const auto cuts = plan_.cuts(team.size());
    team.run([&](int thread) {
      const auto part = static_cast<Index>(thread);
      Workspace workspace;
      for (Index window = cuts[part].position; window < cuts[part + 1].position; ++window) {
        pack_window(matrix, window, ranks, workspace);
      }
    });
    store_indices(std::array<Index, kernel::slim_lookahead>{}, plan_.column_bytes, columns_,
                  matrix.nnz());
    store_elements(problem.dtype, plan_.coding.table(), table_.as(), 0);
  }

  const void* view() const override { return &view_; }
  Index bytes() const override { return plan_.total_bytes(problem_.dtype); }
  int index_bits() const override { return 8 * plan_.column_bytes; }

  std::string detail() const override {
    return fmt::format("values={} columns=u{}{}{}{}", plan_.coding.name(), index_bits(),
                       plan_.column_order.empty() ? "" : " order=popular",
                       plan_.streaming ? " stream=on" : "",
                       plan_.prefetching ? " prefetch=on" : "");
  }

  KernelCode code() const override {
    const std::string types = fmt::format("{}, U{}, {}", element_type_name(problem_.dtype),
                                          index_bits(), plan_.coding.kernel_type());
    if (problem_.k == 1) {
      return {"formats/slim/spmv.kernel.hpp",
              fmt::format("SlimSpmv<{}, {}, {}, {}>", types, plan_.streaming, plan_.prefetching,
                          !plan_.column_order.empty())};
    }
    return {"formats/slim/spmm.kernel.hpp",
            fmt::format("SlimSpmm<{}, {}, {}, {}>", types, problem_.k, plan_.streaming,
                        plan_.prefetching)};
  }

  Schedule schedule() const override {
    return {plan_.cuts(problem_.threads),
            plan_.column_order.size() * element_bytes(problem_.dtype)};
  }

 private:
  struct Workspace {
    slim::RowGroups rows;
    Buffer<std::uint32_t> sources;
    Buffer<Index> columns;
    Buffer<Index> spare_columns;
    Buffer<double> values;
    Buffer<double> spare_values;
  };

  void pack_window(const Matrix& matrix, Index index, const Buffer<std::uint32_t>& ranks,
                   Workspace& work) {
    const kernel::SlimWindow window = plan_.windows[index];
    work.rows.assign(matrix, plan_.rows_of(index));
    std::ranges::copy(work.rows.groups(), groups_.data() + window.first_group);
    std::ranges::copy(work.rows.places(), places_.data() + window.first_place);
    const bool reorders = !work.rows.keeps_entry_order(plan_.slice_rows);
    if (reorders) work.rows.entry_order(plan_.slice_rows, work.sources);

    const auto pack_entries = [&](Range entries) {
      matrix.column_ids.read(entries, work.columns);
      if (ranks.empty()) {
        for (Index& column : work.columns) column -= window.base_column;
      } else {
        for (Index& column : work.columns) column = ranks[column];
      }
      if (reorders) permute(work.columns, work.sources, work.spare_columns);
      store_indices(work.columns, plan_.column_bytes, columns_, entries.begin);
      if (values_.size() == 0) return;
      matrix.values.read(entries, work.values);
      if (reorders) permute(work.values, work.sources, work.spare_values);
      plan_.coding.encode(work.values, values_, entries.begin);
    };
    for_each_batch(plan_.entries_of(index), pack_entries,
                   reorders ? slim::most_window_entries : batch_size);
  }

  Problem problem_;
  slim::Plan plan_;
  Buffer<kernel::SlimGroup> groups_;
  Buffer<kernel::U16> places_;
  Bytes columns_;
  Bytes values_;
  Bytes table_;
  kernel::SlimView view_;
};

Index bytes_needed(const Matrix& matrix, const Problem& problem) {
  const Team team(problem.threads, Binding::none);
  return slim::Plan(matrix, problem, team).total_bytes(problem.dtype);
}

std::unique_ptr<PackedMatrix> pack(const Matrix& matrix, const Problem& problem, const Team& team) {
  return std::make_unique<PackedSlim>(matrix, problem, team);
}

}  // namespace

Format slim_format() {
  return {.name = "slim",
          .summary = "rows grouped by length, with the narrowest exact indices and values",
          .in_default_sweep = true,
          .bytes_needed = bytes_needed,
          .variants = {{.name = "slim",
                        .summary = "explicit SIMD, across short rows and along long ones",
                        .pack = pack}}};
}

}  // namespace spbench
