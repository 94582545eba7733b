#include "data/io/text/array_values.hpp"

#include <algorithm>

#include "data/io/bad_input.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {

Index count_array_values(const Header& header) {
  __extension__ using Wide = unsigned __int128;
  Wide count = 1;
  for (const Index size : header.sizes) count = std::min(count, Wide{UINT64_MAX}) * size;
  if (header.symmetry == Symmetry::skew) {
    count = (count - header.sizes[0]) / 2;
  } else if (header.symmetry != Symmetry::general) {
    count = (count + header.sizes[0]) / 2;
  }
  if (count > largest_index) throw BadInput("the array has 2^63 values or more", header.count_line);
  return static_cast<Index>(count);
}

void place_array_values(std::vector<EntryBlock>& blocks, const Header& header) {
  // A symmetric array lists each column from the diagonal down, a skew one from just below it.
  const auto top_of = [&](Index column) {
    if (header.symmetry == Symmetry::general) return Index{0};
    return header.symmetry == Symmetry::skew ? column + 1 : column;
  };
  std::vector<Index> next(header.order, 0);
  next[0] = top_of(0);
  Entries entries(header.order);
  entries.is_complex = header.is_complex;
  for (EntryBlock& block : blocks) {
    block.read_numbers(entries);
    entries.resize(block.size());
    for (Index i = 0; i < entries.size(); ++i) {
      for (std::size_t mode = 0; mode < next.size(); ++mode)
        entries.coordinates[mode][i] = next[mode];
      std::size_t mode = 0;
      while (++next[mode] == header.sizes[mode] && mode + 1 < next.size()) next[mode++] = 0;
      if (mode > 0) next[0] = top_of(next[1]);
    }
    mirror(entries, header.symmetry);
    block = tensor_block(entries);
  }
}

}  // namespace spbench
