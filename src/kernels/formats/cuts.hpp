// Ways to deal a matrix's rows and entries to threads.
#pragma once

#include <functional>
#include <vector>

#include "base/system/team.hpp"
#include "data/tensor/matrix.hpp"
#include "kernels/formats/problem.hpp"
#include "kernels/shared/abi.hpp"

namespace spbench {

/// One more than there are threads.
using Cuts = std::vector<kernel::Cut>;

/// The cut before part `part`, which is neither the first part nor past the last. Its position is
/// an entry.
using CutRule = kernel::Cut (*)(const Matrix& matrix, Index part, Index parts);

/// As many rows for each.
kernel::Cut cut_rows_evenly(const Matrix& matrix, Index part, Index parts);

/// Whole rows, with entries as equal as that allows.
kernel::Cut cut_between_rows(const Matrix& matrix, Index part, Index parts);

/// As many entries for each. Rows may be cut.
kernel::Cut cut_entries_evenly(const Matrix& matrix, Index part, Index parts);

/// As many rows plus entries for each. Rows may be cut.
kernel::Cut cut_merge_path(const Matrix& matrix, Index part, Index parts);

Cuts make_cuts(const Matrix& matrix, const Problem& problem, CutRule rule);

/// The total cost of the items before item i, for i up to their count.
using CostBefore = std::function<Index(Index i)>;

/// Where each part starts, and the last ends, when `count` items are dealt by their cost.
std::vector<Index> cut_by_cost(Index count, Index parts, const CostBefore& cost_before);

/// Whole slices of `height` rows, by their cost. A cut's position is a slice.
Cuts cut_slices(const Matrix& matrix, const Problem& problem, Index height,
                const CostBefore& cost_before);

/// Calls `body` on each thread with its own rows and positions.
void run_cuts(const Team& team, const Cuts& cuts,
              const std::function<void(Range rows, Range positions)>& body);

}  // namespace spbench
