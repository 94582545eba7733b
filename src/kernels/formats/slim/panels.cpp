#include "kernels/formats/slim/panels.hpp"

#include <numeric>

#include "kernels/formats/cuts.hpp"
#include "kernels/formats/packing.hpp"

namespace spbench::slim {
namespace {

struct Segment {
  Index panel;
  Range entries;
};

/// Whether, in a sample of the entries, neighbours reach over more of the operand than the cache
/// holds, and yet the segments are long.
bool suits_panels(const Matrix& matrix, const Problem& problem, const Tuning& tuning) {
  constexpr Index samples = 64;
  const Index panel_bits = tuning.tile_bits(problem);
  Index widest_reach = 0;
  Index entries = 0;
  Index segments = 0;
  Buffer<Index> columns;
  Buffer<Index> rows;
  for (Index sample = 0; sample < samples; ++sample) {
    Range range = share(matrix.nnz(), sample, samples);
    range.end = std::min(range.end, range.begin + batch_size / 4);
    matrix.column_ids.read(range, columns);
    matrix.read_row_ids(range, rows);
    for (Index i = 1; i < range.size(); ++i, ++entries) {
      segments +=
          rows[i] != rows[i - 1] || (columns[i] ^ columns[i - 1]) >> panel_bits != 0 ? 1 : 0;
      widest_reach = std::max(widest_reach,
                              std::max(columns[i], columns[0]) - std::min(columns[i], columns[0]));
    }
  }
  return widest_reach * problem.row_bytes() > problem.cache(2) &&
         real(entries) >= tuning.shortest_mean_segment * real(segments);
}

/// In the order of their entries. Leaves each row's count of them in `counts`.
Buffer<Segment> find_segments(const Matrix& matrix, const Problem& problem, Index panel_bits,
                              const Team& team, Buffer<Index>& counts) {
  const Cuts cuts = make_cuts(matrix, problem, cut_between_rows);
  std::vector<Buffer<Segment>> found(problem.parts());
  team.run([&](int thread) {
    const auto part = static_cast<Index>(thread);
    Buffer<Segment> own;
    for_each_row_batch(matrix, {cuts[part].row, cuts[part + 1].row}, 1, [&](const RowBatch& batch) {
      Index entry = batch.first_entry();
      for (Index row = batch.rows.begin; row < batch.rows.end; ++row) {
        const Index earlier = own.size();
        for (const Index column : batch.columns_of(row)) {
          if (own.size() == earlier || own.back().panel != column >> panel_bits)
            own.push_back({column >> panel_bits, {entry, entry}});
          own.back().entries.end = ++entry;
        }
        counts[row] = own.size() - earlier;
      }
    });
    found[part] = std::move(own);
  });
  for (const Buffer<Segment>& later : std::span(found).subspan(1)) {
    found.front().insert(found.front().end(), later.begin(), later.end());
  }
  return std::move(found.front());
}

}  // namespace

bool gains_from_panels(const Matrix& matrix, const Problem& problem, const Tuning& tuning) {
  return real(matrix.columns.count * problem.row_bytes()) >
             tuning.far_operand_caches * real(problem.cache(2)) &&
         suits_panels(matrix, problem, tuning);
}

Segments cut_into_panels(const Matrix& matrix, const Problem& problem, Index panel_bits,
                         const Team& team) {
  Segments panels;
  panels.offsets.assign(matrix.rows.count + 1, 0);
  const Buffer<Segment> segments = find_segments(matrix, problem, panel_bits, team, panels.offsets);
  std::exclusive_scan(panels.offsets.begin(), panels.offsets.end(), panels.offsets.begin(),
                      Index{0});

  // A counting sort by panel, after which each panel's cursor is at its end.
  Buffer<Index>& next = panels.borders;
  next.assign((matrix.columns.count >> panel_bits) + 1, 0);
  for (const Segment& segment : segments) ++next[segment.panel];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
  Buffer<Range> sorted(segments.size());
  for (const Segment& segment : segments) {
    panels.ids.push_back(next[segment.panel]++);
    sorted[panels.ids.back()] = segment.entries;
  }
  panels.matrix = matrix_of_segments(matrix, sorted, team);
  return panels;
}

}  // namespace spbench::slim
