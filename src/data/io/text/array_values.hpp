// A Matrix Market array, and an operand of one column, list values without their indices.
#pragma once

#include "data/io/text/header.hpp"

namespace spbench {

/// How many values the header's shape and symmetry call for. Throws BadInput.
Index count_array_values(const Header& header);

/// Gives coordinates to blocks that hold only values, and mirrors them.
void place_array_values(std::vector<EntryBlock>& blocks, const Header& header);

}  // namespace spbench
