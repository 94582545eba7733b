#include "data/order/orderings.hpp"

#include <fmt/format.h>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "data/order/methods.hpp"
#include "data/order/reorder.hpp"
#include "data/order/suitesparse.hpp"

namespace spbench::order {
namespace {

/// One matrix's entries, by their logical indices.
using ReadEdges = std::function<Edges(Index matrix)>;

struct Batch {
  Index count;
  Index size;
  ReadEdges read;
};

Batch single_matrix(const Matrix& matrix) {
  if (const auto reason = why_not_square(matrix)) {
    const bool is_batch = matrix.order() == 3 && matrix.sizes[1] == matrix.sizes[2];
    throw InputError(fmt::format("an ordering needs a square matrix, and {}{}", *reason,
                                 is_batch ? "; --batch orders each slice of mode 1" : ""));
  }
  return {1, matrix.rows.logical_size().value(), [&](Index /*only*/) {
            const Vertices vertices(matrix);
            Edges edges = edges_of(matrix, vertices);
            for (Index& row : edges.rows) row = vertices.logical[row];
            for (Index& column : edges.columns) column = vertices.logical[column];
            return edges;
          }};
}

Batch batch_of_matrices(const Matrix& matrix) {
  if (matrix.order() != 3) {
    throw InputError(fmt::format("--batch needs a tensor of 3 modes, and this one is {}",
                                 shape_text(matrix.sizes)));
  }
  if (matrix.sizes[1] != matrix.sizes[2]) {
    throw InputError(fmt::format(
        "an ordering needs square matrices, and those of this batch are {} x {}; --dims sets the "
        "shape",
        with_commas(matrix.sizes[1]), with_commas(matrix.sizes[2])));
  }
  const auto first_entry = [&](Index slice) {
    return matrix.row_offsets[first_where({0, matrix.rows.count}, [&](Index row) {
      matrix.rows.look_up(0, {&row, 1});
      return row >= slice;
    })];
  };
  return {matrix.sizes[0], matrix.sizes[1], [&, first_entry](Index slice) {
            Entries entries;
            matrix.read_entries({first_entry(slice), first_entry(slice + 1)}, entries);
            return Edges{std::move(entries.coordinates[1]), std::move(entries.coordinates[2])};
          }};
}

/// Numbers the indices that occur, and returns them.
Buffer<Index> compact(Edges& edges) {
  Buffer<Index> used = edges.rows;
  used.insert(used.end(), edges.columns.begin(), edges.columns.end());
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  for (Buffer<Index>* side : {&edges.rows, &edges.columns}) {
    for (Index& index : *side)
      index = static_cast<Index>(std::ranges::lower_bound(used, index) - used.begin());
  }
  return used;
}

/// A permutation is most useful whole, so the empty indices stay for as long as they are harmless.
bool compacts(const Batch& batch, Index entries, Compaction compaction) {
  constexpr Index harmless_indices = Index{1} << 24;
  if (compaction != Compaction::automatic) return compaction == Compaction::always;
  return batch.size > std::max(entries, harmless_indices) / std::max<Index>(batch.count, 1);
}

/// Completes the orderings of one matrix, which have their size and method.
void order_matrix(Edges edges, bool is_compacted, Triangle triangle,
                  std::span<Ordering> orderings) {
  const Index size = orderings.front().size;
  const Buffer<Index> logical = is_compacted ? compact(edges) : in_order(size);
  const Stopwatch graph_time;
  const Graph graph(logical.size(), edges, triangle);
  const double graph_ms = graph_time.elapsed_ms();
  edges = {};

  // An empty index has only its diagonal.
  const Index left_out = size - graph.size();
  const Index fill_before = cholesky_fill(graph, in_order(graph.size())) + left_out;
  const Index bandwidth_before = bandwidth(graph, logical);
  for (Ordering& ordering : orderings) {
    const Stopwatch time;
    ordering.permutation = find_permutation(graph, ordering.method);
    ordering.order_ms = graph_ms + time.elapsed_ms();
    const Buffer<Index> positions = numbering_by(ordering.permutation, graph.size()).of_stored;
    ordering.fill_before = fill_before;
    ordering.fill_after = cholesky_fill(graph, positions) + left_out;
    ordering.bandwidth_before = bandwidth_before;
    ordering.bandwidth_after = bandwidth(graph, positions);
    for (Index& index : ordering.permutation) index = logical[index];
  }
}

}  // namespace

std::vector<Ordering> find_orderings(const Matrix& matrix, const OrderOptions& options) {
  const Batch batch = options.is_batch ? batch_of_matrices(matrix) : single_matrix(matrix);
  const std::vector methods = options.methods.empty() ? std::vector{Reorder::amd} : options.methods;
  const bool is_compacted = compacts(batch, matrix.nnz(), options.compaction);
  const double bytes_each =
      sizeof(Ordering) + (is_compacted ? 0 : static_cast<double>(batch.size) * sizeof(Index));
  memory::require(
      static_cast<double>(batch.count) * static_cast<double>(methods.size()) * bytes_each,
      "holding the permutations");

  std::vector<Ordering> orderings;
  for (Index i = 0; i < batch.count; ++i) {
    for (const Reorder method : methods) orderings.push_back({i, method, batch.size});
  }
  const auto order_one = [&](Index i) {
    order_matrix(batch.read(i), is_compacted, options.triangle,
                 std::span(orderings).subspan(i * methods.size(), methods.size()));
  };
  parallel_for(batch.count, order_one, options.threads);
  return orderings;
}

}  // namespace spbench::order
