#include "data/io/dialects/symmetry.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"

namespace spbench {

void require_square(Symmetry symmetry, const std::vector<Index>& sizes, Index line) {
  if (symmetry == Symmetry::general || (sizes.size() == 2 && sizes[0] == sizes[1])) return;
  throw BadInput(
      fmt::format("only a square matrix can be symmetric, and this is {}", shape_text(sizes)),
      line);
}

void check_skew_diagonal(const Entries& entries, Index i) {
  if (entries.coordinates[0][i] == entries.coordinates[1][i] && entries.integer(i) != 0)
    throw BadInput("a skew-symmetric matrix has only zeros on its diagonal");
}

Triangles mirror(Entries& entries, Symmetry symmetry) {
  if (symmetry == Symmetry::general) return {};
  Buffer<Index>& rows = entries.coordinates[0];
  Buffer<Index>& columns = entries.coordinates[1];
  const Index count = entries.size();
  Index below = 0;
  Index above = 0;
  for (Index i = 0; i < count; ++i) {
    below += rows[i] > columns[i] ? 1 : 0;
    above += rows[i] < columns[i] ? 1 : 0;
  }
  Index end = count + below + above;
  entries.resize(end);
  const auto put = [&](Index row, Index column, Index source) {
    rows[--end] = row;
    columns[end] = column;
    entries.copy(source, end);
  };
  const bool negates = symmetry == Symmetry::skew;
  const bool negates_extras = !entries.extras.empty() &&
                              (negates || (symmetry == Symmetry::hermitian && entries.is_complex));
  for (Index i = count; i-- > 0;) {
    if (rows[i] != columns[i]) {
      put(columns[i], rows[i], i);
      if (negates) entries.values[end] = -entries.values[end];
      if (negates_extras) entries.extras[end] = 0 - entries.extras[end];
    }
    put(rows[i], columns[i], i);
  }
  return {.lower = below > 0, .upper = above > 0};
}

}  // namespace spbench
