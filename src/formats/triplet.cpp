#include "formats/triplet.hpp"

#include <fmt/format.h>

#include "core/dtype.hpp"
#include "formats/kernel/triplet.hpp"
#include "formats/packing.hpp"

namespace spbench {
namespace {

Index row_array_size(const Matrix& matrix, RowStorage row_storage) {
  return row_storage == RowStorage::id_an_entry ? matrix.nnz() : matrix.rows.count + 1;
}

class PackedTriplet : public PackedMatrix {
 public:
  PackedTriplet(const Matrix& matrix, const Problem& problem, const Team& team,
                const TripletKernel& kernel)
      : matrix_(matrix),
        problem_(problem),
        kernel_(kernel),
        index_bytes_(standard_index_bytes(matrix, problem.index_width)),
        rows_(row_array_size(matrix, kernel.row_storage) * static_cast<Index>(index_bytes_)),
        columns_(matrix.nnz() * static_cast<Index>(index_bytes_)),
        values_(matrix.nnz() * element_bytes(problem.dtype)),
        view_{rows_.as(), columns_.as(), values_.as(), problem.k} {
    const auto cuts = make_cuts(matrix, team.size(), kernel.cut);
    team.run([&](int part) {
      fill(cuts[static_cast<Index>(part)], cuts[static_cast<Index>(part) + 1]);
    });
    if (kernel.row_storage == RowStorage::offset_a_row) {
      const Index end = matrix.nnz();
      store_indices({&end, 1}, index_bytes_, rows_, matrix.rows.count);
    }
  }

  const void* view() const override { return &view_; }
  Index bytes() const override { return rows_.size() + columns_.size() + values_.size(); }
  int index_bits() const override { return 8 * index_bytes_; }
  std::string detail() const override { return {}; }

  KernelCode code() const override {
    if (kernel_.built_in != nullptr)
      return {{}, {}, kernel_.built_in(problem_.dtype, index_bytes_)};
    return {std::string(kernel_.header),
            fmt::format("{}<{}, U{}, {}>", kernel_.name, element_type_name(problem_.dtype),
                        index_bits(), problem_.k)};
  }

  Schedule schedule() const override {
    const Index carries = static_cast<Index>(problem_.threads) * problem_.k;
    return {make_cuts(matrix_, problem_.threads, kernel_.cut),
            carries * element_bytes(problem_.dtype)};
  }

 private:
  void fill(kernel::Cut begin, kernel::Cut end) {
    Buffer<Index> indices;
    Buffer<double> values;
    for_each_batch({begin.position, end.position}, [&](Range entries) {
      matrix_.column_ids.read(entries, indices);
      store_indices(indices, index_bytes_, columns_, entries.begin);
      matrix_.values.read(entries, values);
      store_elements(problem_.dtype, values, values_.as(), entries.begin);
      if (kernel_.row_storage != RowStorage::id_an_entry) return;
      matrix_.read_row_ids(entries, indices);
      store_indices(indices, index_bytes_, rows_, entries.begin);
    });
    if (kernel_.row_storage != RowStorage::offset_a_row) return;
    for_each_batch({begin.row, end.row}, [&](Range rows) {
      matrix_.row_offsets.read(rows, indices);
      store_indices(indices, index_bytes_, rows_, rows.begin);
    });
  }

  const Matrix& matrix_;
  Problem problem_;
  TripletKernel kernel_;
  int index_bytes_;
  Bytes rows_;
  Bytes columns_;
  Bytes values_;
  kernel::TripletView view_;
};

}  // namespace

Index triplet_bytes(const Matrix& matrix, const Problem& problem, RowStorage row_storage) {
  const auto index_bytes = static_cast<Index>(standard_index_bytes(matrix, problem.index_width));
  return (row_array_size(matrix, row_storage) + matrix.nnz()) * index_bytes +
         matrix.nnz() * element_bytes(problem.dtype);
}

decltype(Variant::pack) triplet_packer(const TripletKernel& kernel) {
  return [kernel](const Matrix& matrix, const Problem& problem, const Team& team) {
    return std::make_unique<PackedTriplet>(matrix, problem, team, kernel);
  };
}

}  // namespace spbench
