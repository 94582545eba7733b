#include "formats/packed_matrix.hpp"

namespace spbench {

double PackedMatrix::bytes() const {
  double total = 0;
  for (const FormatArray& array : arrays_) total += array.bytes();
  return total;
}

Workspace PackedMatrix::workspace() const {
  return {static_cast<double>(matrix_.columns.count), static_cast<double>(matrix_.rows.count)};
}

double PackedMatrix::result_bytes() const {
  const Workspace needs = workspace();
  if (needs.result_has_entries)
    return static_cast<double>(matrix_.nnz() * problem_.element_bytes());
  return needs.result_rows * static_cast<double>(problem_.row_bytes());
}

void PackedMatrix::pack(const Team& team, std::function<void(Range)> on_packed) {
  on_packed_ = std::move(on_packed);
  memory::require(bytes(), "the format");
  for (FormatArray& array : arrays_) array.allocate();
  fill(team);
}

}  // namespace spbench
