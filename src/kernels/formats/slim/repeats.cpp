#include "kernels/formats/slim/repeats.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "data/io/write/write_tensor.hpp"

namespace spbench::slim {
namespace {

/// Reuse an object from row to row.
class RowComparer {
 public:
  explicit RowComparer(const Matrix& matrix) : matrix_(matrix) {}

  bool repeats_row_above(Index row) {
    const Range own = entries_of(row);
    if (row == 0 || entries_of(row - 1).size() != own.size()) return false;
    bool is_equal = true;
    for_each_batch(own, [&](Range batch) {
      is_equal = is_equal && are_equal(batch, {batch.begin - own.size(), batch.end - own.size()});
    });
    return is_equal;
  }

  Range entries_of(Index row) const {
    return {matrix_.row_offsets[row], matrix_.row_offsets[row + 1]};
  }

 private:
  bool are_equal(Range own, Range above) {
    matrix_.column_ids.read(own, columns_);
    matrix_.column_ids.read(above, columns_above_);
    if (columns_ != columns_above_) return false;
    matrix_.read_numbers(own, numbers_);
    matrix_.read_numbers(above, numbers_above_);
    const auto bits = [](double number) { return std::bit_cast<Index>(number); };
    return std::ranges::equal(numbers_.values, numbers_above_.values, {}, bits, bits) &&
           std::ranges::equal(numbers_.extras, numbers_above_.extras, {}, bits, bits);
  }

  const Matrix& matrix_;
  Buffer<Index> columns_;
  Buffer<Index> columns_above_;
  Numbers numbers_;
  Numbers numbers_above_;
};

}  // namespace

bool gains_from_repeats(const Matrix& matrix, const Tuning& tuning) {
  constexpr Index samples = 256;
  const double copying = tuning.entries_to_copy_a_row * real(matrix.rows.count);
  if (real(matrix.nnz()) <= copying) return false;
  // Rows are drawn by their entries, so the share of repeats among them is that of the entries.
  RowComparer rows(matrix);
  Index repeats = 0;
  Index previous_row = 0;
  bool is_repeat = false;
  for (Index sample = 0; sample < samples; ++sample) {
    const Index row = matrix.row_of(matrix.nnz() * sample / samples);
    if (row != previous_row) is_repeat = rows.repeats_row_above(row);
    previous_row = row;
    repeats += is_repeat ? 1 : 0;
  }
  return real(repeats) >= tuning.repeats_share * samples &&
         real(matrix.nnz() * repeats / samples) > copying;
}

Segments share_repeats(const Matrix& matrix, const Team& team) {
  Buffer<char> is_repeat(matrix.rows.count);
  team.run_shares(matrix.rows.count, [&](Range own) {
    RowComparer rows(matrix);
    for (Index row = own.begin; row < own.end; ++row)
      is_repeat[row] = rows.repeats_row_above(row) ? 1 : 0;
  });
  Segments shared;
  Buffer<Range> distinct;
  for (Index row = 0; row < matrix.rows.count; ++row) {
    if (is_repeat[row] == 0)
      distinct.push_back({matrix.row_offsets[row], matrix.row_offsets[row + 1]});
    shared.ids.push_back(distinct.size() - 1);
  }
  shared.offsets.resize(matrix.rows.count + 1);
  std::iota(shared.offsets.begin(), shared.offsets.end(), Index{0});
  shared.borders = {distinct.size()};
  shared.matrix = matrix_of_segments(matrix, distinct, team);
  return shared;
}

}  // namespace spbench::slim
