// A case's result as entries on logical coordinates, which is the form in which it is written.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "data/io/write/write_tensor.hpp"
#include "data/tensor/matrix.hpp"

namespace spbench {

/// What `--write-result` writes. Under --mpi it is this process's share.
struct CaseResult {
  std::vector<EntryView> parts{};  ///< They are written one after the other.
  bool is_reordered = false;       ///< If so, the entries are not sorted.
  std::vector<double> weights{};   ///< If there are any, the parts are the factors of a CP model.
  Buffer<double> core{};           ///< The same for a Tucker model. It is row-major.
  Dtype dtype = Dtype::f64;
};

/// Fills `numbers` with the result's elements in a range.
using ReadNumbers = std::function<void(Range, Numbers& numbers)>;

/// The row's coordinates, and then the dense column if there is a `width`. The elements are
/// counted along the rows.
EntryView dense_entries(const Axis& rows, std::optional<Index> width, ReadNumbers read);

/// Puts the entries of a view with two modes into their places in a row-major matrix.
void scatter_entries(const EntryView& view, std::span<double> matrix);

/// Makes the columns of a Tucker model's whole factor orthonormal, if the mode has fewer slices
/// with entries than its rank. Each column of zeros gets a 1 in a row of zeros.
void complete_columns(std::span<double> factor, Index rank);

/// Leaves out of a view of dense entries the rows that are empty in the matrix. Its `read` then
/// comes short.
EntryView without_empty_rows(EntryView view, const Matrix& matrix);

/// One for each entry of the matrix, with every mode.
EntryView sparse_entries(const Matrix& matrix, ReadNumbers read);

}  // namespace spbench
