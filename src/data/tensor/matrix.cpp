#include "data/tensor/matrix.hpp"

#include <functional>
#include <numeric>

#include "data/tensor/dtype.hpp"

namespace spbench {
namespace {

void count_up(Range range, Buffer<Index>& result) {
  result.resize(range.size());
  std::iota(result.begin(), result.end(), range.begin);
}

}  // namespace

Axis Axis::plain(std::size_t mode, Index size) { return {{mode}, {size}, size, false, {}}; }

Axis Axis::unit() { return {{}, {}, 1, false, {}}; }

Axis Axis::select(std::span<const Index> ids) const {
  Axis selection{modes, sizes, ids.size(), true, {}};
  Buffer<Index> of_mode;
  for (std::size_t position = 0; position < modes.size(); ++position) {
    of_mode.assign(ids.begin(), ids.end());
    look_up(position, of_mode);
    selection.coordinates.push_back(pack_indices(of_mode));
  }
  return selection;
}

Axis Axis::uncompacted() const { return {modes, sizes, logical_size().value(), false, {}}; }

std::optional<Index> Axis::logical_size() const {
  if (std::ranges::count(sizes, 0) > 0) return 0;
  Index product = 1;
  for (const Index size : sizes) {
    if (__builtin_mul_overflow(product, size, &product)) return std::nullopt;
  }
  return product <= Index{1} << 63 ? std::optional(product) : std::nullopt;
}

double Axis::approximate_logical_size() const {
  double product = 1;
  for (const Index size : sizes) product *= static_cast<double>(size);
  return product;
}

void Axis::look_up(std::size_t position, std::span<Index> ids) const {
  if (ids.empty()) return;
  if (!compacted) {
    if (sizes.size() == 1) return;
    const auto later = std::span(sizes).subspan(position + 1);
    const Index stride = std::accumulate(later.begin(), later.end(), Index{1}, std::multiplies());
    for (Index& id : ids) id = id / stride % sizes[position];
    return;
  }
  const auto [min, max] = std::ranges::minmax(ids);
  constexpr Index decodes_a_search = 32;
  if (max - min > ids.size() * decodes_a_search) {
    for (Index& id : ids) id = coordinates[position][id];
    return;
  }
  Buffer<Index> decoded;
  coordinates[position].read({min, max + 1}, decoded);
  for (Index& id : ids) id = decoded[id - min];
}

void Axis::read_coordinates(std::size_t position, Range range, Buffer<Index>& result) const {
  if (compacted) return coordinates[position].read(range, result);
  count_up(range, result);
  look_up(position, result);
}

void Axis::read_logical(Range range, Buffer<Index>& result) const {
  if (compacted) return linearize(coordinates, sizes, range, result);
  count_up(range, result);
}

void Matrix::release_entries(Range range) {
  column_ids.release(range);
  values.release(range);
  extras.release(range);
}

void Matrix::release_entries() {
  column_ids.release_all();
  values.release_all();
  extras.release_all();
  memory::trim();
}

Index Matrix::row_of(Index entry) const {
  return first_where({0, rows.count}, [&](Index row) { return row_offsets[row + 1] > entry; });
}

void Matrix::read_row_ids(Range range, Buffer<Index>& result) const {
  // Marks where each row starts, then sums the marks: no branch depends on a row's length.
  result.assign(range.size(), 0);
  if (result.empty()) return;
  result[0] = row_of(range.begin);
  Buffer<Index> starts;
  for_each_batch({result[0] + 1, row_of(range.end - 1) + 1}, [&](Range later_rows) {
    row_offsets.read(later_rows, starts);
    for (const Index start : starts) ++result[start - range.begin];
  });
  std::partial_sum(result.begin(), result.end(), result.begin());
}

void Matrix::read_stored(Range range, Numbers& numbers) const {
  numbers.is_complex = is_complex;
  values.read(range, numbers.values);
  extras.read(extras.size() > 0 ? range : Range{}, numbers.extras);
}

void Matrix::read_numbers(Range range, Numbers& numbers) const {
  read_stored(range, numbers);
  if (!is_complex || !is_transposed) return;
  for (double& imaginary : numbers.extras) imaginary = -imaginary;
}

void Matrix::read_elements(Range range, Dtype dtype, void* target) const {
  Numbers numbers;
  for_each_batch(range, [&](Range batch) {
    read_numbers(batch, numbers);
    const Index done = (batch.begin - range.begin) * element_bytes(dtype);
    store_elements(dtype, numbers, static_cast<std::byte*>(target) + done);
  });
}

void Matrix::read_entries(Range range, Entries& entries) const {
  entries.coordinates.resize(order());
  read_stored(range, entries);
  Buffer<Index> ids;
  const auto spread = [&](const Axis& axis) {
    for (std::size_t position = 0; position < axis.modes.size(); ++position) {
      Buffer<Index>& coordinates = entries.coordinates[axis.modes[position]];
      coordinates = ids;
      axis.look_up(position, coordinates);
    }
  };
  read_row_ids(range, ids);
  spread(rows);
  column_ids.read(range, ids);
  spread(columns);
}

std::optional<PackedValues::Bounds> integer_bounds(const Matrix& matrix) {
  return matrix.extras.size() == 0 ? integer_bounds(matrix.values) : std::nullopt;
}

std::optional<std::string> find_misfit(Dtype dtype, const Matrix& matrix) {
  if (dtype == Dtype::c128 || dtype == usual_dtype(matrix.is_complex)) return std::nullopt;
  Numbers numbers;
  if (const auto bounds = integer_bounds(matrix)) {
    numbers.values = {bounds->max, bounds->min};
    return find_misfit(dtype, numbers);
  }
  for (Index first = 0; first < matrix.nnz(); first += batch_size) {
    matrix.read_stored({first, std::min(first + batch_size, matrix.nnz())}, numbers);
    if (auto misfit = find_misfit(dtype, numbers)) return misfit;
  }
  return std::nullopt;
}

void linearize(std::span<const IndexArray> coordinates, std::span<const Index> sizes, Range range,
               Buffer<Index>& result) {
  result.assign(range.size(), 0);
  Buffer<Index> decoded;
  for (std::size_t mode = 0; mode < coordinates.size(); ++mode) {
    coordinates[mode].read(range, decoded);
    for (Index i = 0; i < result.size(); ++i) result[i] = result[i] * sizes[mode] + decoded[i];
  }
}

}  // namespace spbench
