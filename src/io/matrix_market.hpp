#pragma once

#include "io/header.hpp"
#include "io/preamble.hpp"

namespace spbench {

/// Reads the banner and the size line.
Header read_matrix_market_header(Preamble& preamble);

/// Throws BadInput if the header's symmetry does not suit its shape.
void check_symmetry(const Header& header);

/// Puts after each entry off the diagonal its mirror image.
void mirror(Entries& entries, Symmetry symmetry);

/// Gives coordinates to the blocks of an array file, which hold only values, and mirrors them.
void place_array_values(std::vector<EntryBlock>& blocks, const Header& header);

}  // namespace spbench
