#include "data/tensor/statistics.hpp"

#include <atomic>
#include <bit>
#include <map>
#include <numeric>

#include "base/system/parallel.hpp"
#include "data/tensor/sort.hpp"

namespace spbench {
namespace {

using NumberReader = std::function<void(Range, Buffer<Index>&)>;

Index count_by_marking(Index count, Index largest, const NumberReader& read) {
  Buffer<Index> seen(largest / 64 + 1, 0);
  parallel_ranges(count, piece_size, [&](Range range) {
    Buffer<Index> numbers;
    read(range, numbers);
    for (const Index number : numbers) mark_bit(seen.data(), number);
  });
  return std::transform_reduce(seen.begin(), seen.end(), Index{0}, std::plus(),
                               [](Index word) { return static_cast<Index>(std::popcount(word)); });
}

Index count_distinct_coordinates(const SortInput& input) {
  std::atomic<Index> distinct{0};
  sort_entries(input, [&](Index /*bucket*/, Entries& entries) {
    Index count = 1;
    for (Index i = 1; i < entries.size(); ++i) count += entries.same_coordinates(i, i - 1) ? 0 : 1;
    distinct += count;
  });
  return distinct;
}

Index count_distinct_pairs(const Matrix& matrix) {
  const auto read = [&](Range range, Entries& entries) {
    Numbers numbers;
    matrix.read_numbers(range, numbers);
    for (Index i = 0; i < numbers.size(); ++i) {
      entries.coordinates[0][i] = std::bit_cast<Index>(numbers.values[i]);
      entries.coordinates[1][i] = std::bit_cast<Index>(numbers.extras[i]);
      entries.values[i] = 0;
    }
  };
  return count_distinct_coordinates(input_in_ranges({UINT64_MAX, UINT64_MAX}, matrix.nnz(), read));
}

Index count_by_sorting(Index count, Index largest, const NumberReader& read) {
  const SortInput input = input_in_ranges({largest}, count, [&](Range range, Entries& entries) {
    read(range, entries.coordinates.front());
    std::ranges::fill(entries.values, 0);
  });
  return count_distinct_coordinates(input);
}

Index count_distinct(Index count, Index largest, const NumberReader& read) {
  return largest / 64 < count ? count_by_marking(count, largest, read)
                              : count_by_sorting(count, largest, read);
}

/// How many rows have each length.
std::map<Index, Index> tally_lengths(const Matrix& matrix) {
  std::vector<Index> short_rows(1024);
  std::map<Index, Index> tally;
  Buffer<Index> offsets;
  for_each_batch({0, matrix.rows.count}, [&](Range rows) {
    matrix.row_offsets.read({rows.begin, rows.end + 1}, offsets);
    for (Index i = 0; i < rows.size(); ++i) {
      const Index length = offsets[i + 1] - offsets[i];
      ++(length < short_rows.size() ? short_rows[length] : tally[length]);
    }
  });
  for (Index length = 0; length < short_rows.size(); ++length) {
    if (short_rows[length] > 0) tally[length] = short_rows[length];
  }
  return tally;
}

}  // namespace

RowLengths measure_row_lengths(const Matrix& matrix) {
  RowLengths lengths;
  const std::map<Index, Index> tally = tally_lengths(matrix);
  if (tally.empty()) return lengths;
  lengths.min = tally.begin()->first;
  lengths.max = tally.rbegin()->first;
  lengths.mean = static_cast<double>(matrix.nnz()) / static_cast<double>(matrix.rows.count);

  lengths.histogram.resize(bits_to_hold(lengths.max) + 1);
  Index shorter_rows = 0;
  for (const auto& [length, rows] : tally) {
    if (2 * shorter_rows < matrix.rows.count) lengths.median = length;
    shorter_rows += rows;
    lengths.histogram[bits_to_hold(length)] += rows;
  }
  return lengths;
}

std::vector<Index> count_empty_slices(const Matrix& matrix) {
  std::vector<Index> empty = matrix.sizes;
  const auto subtract_filled = [&](const Axis& axis, const NumberReader& read_ids) {
    for (std::size_t position = 0; position < axis.modes.size(); ++position) {
      const bool listed = axis.compacted;
      const auto read = [&](Range range, Buffer<Index>& coordinates) {
        if (listed) return axis.read_coordinates(position, range, coordinates);
        read_ids(range, coordinates);
        axis.look_up(position, coordinates);
      };
      empty[axis.modes[position]] -=
          count_distinct(listed ? axis.count : matrix.nnz(), axis.sizes[position] - 1, read);
    }
  };
  subtract_filled(matrix.rows, [&](Range range, auto& ids) { matrix.read_row_ids(range, ids); });
  subtract_filled(matrix.columns,
                  [&](Range range, auto& ids) { matrix.column_ids.read(range, ids); });
  return empty;
}

Index count_distinct_values(const Matrix& matrix) {
  if (matrix.extras.size() > 0) return count_distinct_pairs(matrix);
  const auto bounds = integer_bounds(matrix.values);
  const Index largest = bounds ? static_cast<Index>(bounds->max - bounds->min) : UINT64_MAX;
  return count_distinct(matrix.nnz(), largest, [&](Range range, Buffer<Index>& numbers) {
    Buffer<double> values;
    matrix.values.read(range, values);
    numbers.resize(values.size());
    std::ranges::transform(values, numbers.begin(), [&](double value) {
      return bounds ? static_cast<Index>(value - bounds->min) : std::bit_cast<Index>(value);
    });
  });
}

std::vector<std::vector<Index>> spy_grid(const Matrix& matrix, Index height, Index width) {
  height = std::min(height, matrix.rows.count);
  width = std::min(width, matrix.columns.count);
  std::vector<std::vector<Index>> grid(height, std::vector<Index>(width));
  parallel_for(height, [&](Index band) {
    const auto start = [&](Index i) {
      return matrix.row_offsets[divide_up(i * matrix.rows.count, height)];
    };
    Buffer<Index> columns;
    for_each_batch({start(band), start(band + 1)}, [&](Range entries) {
      matrix.column_ids.read(entries, columns);
      for (const Index column : columns) ++grid[band][column * width / matrix.columns.count];
    });
  });
  return grid;
}

}  // namespace spbench
