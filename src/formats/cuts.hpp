// Ways to deal a matrix's rows and entries to threads. A cut's position is an entry.
#pragma once

#include "formats/kernel/abi.hpp"
#include "tensor/matrix.hpp"

namespace spbench {

/// The cut before part `part`, which is neither the first part nor past the last.
using CutRule = kernel::Cut (*)(const Matrix& matrix, Index part, Index parts);

/// As many rows for each.
kernel::Cut cut_rows_evenly(const Matrix& matrix, Index part, Index parts);

/// Whole rows, with entries as equal as that allows.
kernel::Cut cut_between_rows(const Matrix& matrix, Index part, Index parts);

/// As many entries for each. Rows may be cut.
kernel::Cut cut_entries_evenly(const Matrix& matrix, Index part, Index parts);

/// As many rows plus entries for each. Rows may be cut.
kernel::Cut cut_merge_path(const Matrix& matrix, Index part, Index parts);

std::vector<kernel::Cut> make_cuts(const Matrix& matrix, int parts, CutRule rule);

}  // namespace spbench
