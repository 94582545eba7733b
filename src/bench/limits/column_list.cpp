#include "bench/limits/column_list.hpp"

#include "bench/limits/pass.kernel.hpp"

namespace spbench {

ColumnList::ColumnList(const Matrix& matrix)
    : entries_(matrix.nnz()),
      columns_(static_cast<double>(entries_ + kernel::pass_lookahead),
               static_cast<Index>(bytes_to_hold(std::max<Index>(matrix.columns.count, 1) - 1))) {}

std::optional<ColumnList> ColumnList::of(const Matrix& matrix, const Team& team) {
  ColumnList list(matrix);
  FormatArray& columns = list.columns_;
  if (columns.bytes() > static_cast<double>(memory::available()) / 4) return std::nullopt;
  columns.allocate();
  team.run_shares(matrix.nnz(), [&](Range entries) {
    Buffer<Index> ids;
    for_each_batch(entries, [&](Range batch) {
      matrix.column_ids.read(batch, ids);
      columns.store_indices(ids, batch.begin);
    });
  });
  columns.zero({matrix.nnz(), columns.count()});
  return list;
}

Traffic ColumnList::gathering(Traffic format, std::span<const std::byte> operand,
                              Index row_bytes) const {
  Index owed = entries_ * columns_.width();
  for (std::span<const std::byte>& array : format.read) {
    const Index replaced = std::min<Index>(owed, array.size());
    array = array.first(array.size() - replaced);
    owed -= replaced;
  }
  format.gathered = {columns_.view().data, columns_.width(), entries_, operand, row_bytes};
  return format;
}

}  // namespace spbench
