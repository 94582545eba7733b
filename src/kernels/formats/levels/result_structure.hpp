#pragma once

#include <deque>

#include "kernels/formats/levels/tree.hpp"
#include "kernels/formats/packed_matrix.hpp"

namespace spbench::levels {

/// The levels of the result. The operand is dense, so they have the pattern of the tensor's row
/// levels, and the kernel writes a value for each position of the last.
class ResultStructure {
 public:
  ResultStructure(std::span<const Level> row_levels, const Team& team);

  /// Looks up each stored row by its coordinates, so that the check covers this structure too.
  RowMap locate(const Axis& rows) const;

 private:
  std::deque<FormatArray> arrays_;
  Tree tree_;
};

}  // namespace spbench::levels
