// A case's result on logical coordinates, and the file of `--write-result`.
#pragma once

#include "io/write_tensor.hpp"
#include "system/ranks.hpp"
#include "tensor/matrix.hpp"

namespace spbench {

struct CaseResult {
  EntryView entries;
  bool is_reordered = false;  ///< If so, the entries are not sorted.
};

/// Fills `numbers` with the result's elements in a range.
using ReadNumbers = std::function<void(Range, Numbers& numbers)>;

/// The row's coordinates, and then the dense column if there is a `width`. The elements are
/// counted along the rows.
EntryView dense_entries(const Axis& rows, std::optional<Index> width, ReadNumbers read);

/// Leaves out of such a view the rows that are empty in the matrix. Its `read` then comes short.
EntryView without_empty_rows(EntryView view, const Matrix& matrix);

/// One for each entry of the matrix, with every mode.
EntryView sparse_entries(const Matrix& matrix, ReadNumbers read);

/// As .tns, in the order of the coordinates if it was reordered. The first rank, which alone has
/// a sink, writes every rank's rows.
void write_result(const CaseResult& result, ByteSink* sink, const Ranks& ranks);

}  // namespace spbench
