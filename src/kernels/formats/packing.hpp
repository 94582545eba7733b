// Helpers for any format's packer.
#pragma once

#include <functional>
#include <span>

#include "data/tensor/matrix.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench {

/// The bytes of an index that counts to `largest`: 4 or 8. Throws Unsupported if 32 bits were asked
/// for and are too few.
Index index_bytes_for(Index largest, IndexWidth width);

/// The same for one that counts the matrix's rows, columns and entries.
Index standard_index_bytes(const Matrix& matrix, IndexWidth width);

/// Throws Unsupported if storing that many values passes the padding limit. `cause` says why there
/// are so many.
void limit_padding(const Matrix& matrix, const Problem& problem, double slots,
                   std::string_view cause);

/// As "padding=1.25 stream=on", with the values stored for each entry.
std::string padding_detail(const Matrix& matrix, Index slots, bool streams);

/// A parameter's value as a number from 1 to `most`. Throws InputError.
Index parse_count(std::string_view text, Index most);

/// The pattern of some consecutive rows.
struct RowBatch {
  Range rows;
  Buffer<Index> offsets;
  Buffer<Index> columns;

  void read(const Matrix& matrix, Range range);

  Index first_entry() const { return offsets.front(); }
  std::span<const Index> columns_of(Index row) const {
    const Index* offset = &offsets[row - rows.begin];
    return std::span(columns).subspan(offset[0] - first_entry(), offset[1] - offset[0]);
  }
};

/// Covers `rows` in batches that stay in cache, each a multiple of `unit` rows but for the last.
void for_each_row_batch(const Matrix& matrix, Range rows, Index unit,
                        const std::function<void(const RowBatch&)>& body);

}  // namespace spbench
