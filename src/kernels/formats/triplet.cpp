#include "kernels/formats/triplet.hpp"

#include <fmt/format.h>

#include "kernels/formats/packing.hpp"

namespace spbench {

PackedTriplet::PackedTriplet(const Matrix& matrix, const Problem& problem, RowStorage row_storage,
                             CutRule cut, Coder coder)
    : PackedMatrix(matrix, problem),
      row_storage_(row_storage),
      cut_(cut),
      coder_(std::move(coder)),
      rows_(declare(row_storage == RowStorage::id_an_entry ? matrix.nnz() : matrix.rows.count + 1,
                    standard_index_bytes(matrix, problem.index_width))),
      columns_(declare(matrix.nnz(), rows_.width())),
      values_(declare(matrix.nnz(), problem.element_bytes())) {}

Workspace PackedTriplet::workspace() const {
  Workspace with_carries = PackedMatrix::workspace();
  with_carries.scratch_bytes = static_cast<double>(problem().parts() * problem().row_bytes());
  return with_carries;
}

void PackedTriplet::fill(const Team& team) {
  run_cuts(team, make_cuts(matrix(), problem(), cut_), [&](Range rows, Range entries) {
    Buffer<Index> indices;
    for_each_batch(entries, [&](Range batch) {
      matrix().read_elements(batch, problem().dtype, values_.at(batch.begin));
      matrix().column_ids.read(batch, indices);
      columns_.store_indices(indices, batch.begin);
      report_packed({entries.begin, batch.end});
      if (row_storage_ != RowStorage::id_an_entry) return;
      matrix().read_row_ids(batch, indices);
      rows_.store_indices(indices, batch.begin);
    });
    if (row_storage_ != RowStorage::offset_a_row) return;
    for_each_batch(rows, [&](Range batch) {
      matrix().row_offsets.read(batch, indices);
      rows_.store_indices(indices, batch.begin);
    });
  });
  if (row_storage_ == RowStorage::offset_a_row)
    rows_.set_index(matrix().rows.count, matrix().nnz());
}

Planner triplet_planner(RowStorage row_storage, CutRule cut, PackedTriplet::Coder coder) {
  return
      [=, coder = std::move(coder)](const SparseInput& input, const Problem& problem, const Team&) {
        return std::make_unique<PackedTriplet>(input.matrix, problem, row_storage, cut, coder);
      };
}

PackedTriplet::Coder triplet_kernel(std::string header, std::string name) {
  return [header = std::move(header), name = std::move(name)](const Problem&, Index index_bits) {
    return KernelCode{{header}, fmt::format("{}<Case, U{}>", name, index_bits)};
  };
}

}  // namespace spbench
