#include "algorithms/gcn/subgraph.hpp"

#include <utility>

#include "base/hash.hpp"
#include "base/system/parallel.hpp"
#include "data/tensor/vertices.hpp"

namespace spbench::gcn {
namespace {

void scale_by_degree(Matrix& matrix) {
  Buffer<Index> offsets;
  matrix.row_offsets.read({0, matrix.rows.count + 1}, offsets);
  std::vector<PackedValues> pieces(divide_up(matrix.nnz(), piece_size));
  parallel_ranges(matrix.nnz(), piece_size, [&](Range range) {
    Buffer<Index> rows;
    Buffer<double> values;
    matrix.read_row_ids(range, rows);
    matrix.values.read(range, values);
    for (Index i = 0; i < range.size(); ++i)
      values[i] /= static_cast<double>(offsets[rows[i] + 1] - offsets[rows[i]]);
    pieces[range.begin / piece_size] = PackedValues(values);
  });
  matrix.values = ValueArray(std::move(pieces));
  matrix.extras = {};
  matrix.is_complex = false;
}

}  // namespace

Subgraph::Subgraph(const Matrix& matrix, std::optional<Index> size, std::uint64_t seed) {
  const Vertices vertices(matrix);
  sample = in_order(vertices.count());
  all_vertices = vertices.axis_of(sample, matrix.rows);
  if (size && *size < sample.size()) {
    const auto cut = sample.begin() + static_cast<std::ptrdiff_t>(*size);
    std::ranges::nth_element(sample, cut, {}, [&, stream = scramble(~seed)](Index vertex) {
      return scramble(stream ^ vertices.logical[vertex]);
    });
    sample.resize(*size);
    std::ranges::sort(sample);
  }
  sampled_vertices = vertices.axis_of(sample, matrix.rows);
  adjacency = vertices.subgraph(matrix, sample);
  scale_by_degree(adjacency);
}

}  // namespace spbench::gcn
