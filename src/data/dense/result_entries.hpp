// A case's result as entries on logical coordinates, which is the form in which it is written.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "data/io/write/write_tensor.hpp"
#include "data/tensor/matrix.hpp"

namespace spbench {

/// What `--write-result` writes. Under --mpi it is this process's share.
struct CaseResult {
  std::vector<EntryView> parts;   ///< They are written one after the other.
  bool is_reordered = false;      ///< If so, the entries are not sorted.
  std::vector<double> weights{};  ///< If there are any, the parts are the factors of a CP model.
  Dtype dtype = Dtype::f64;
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

}  // namespace spbench
