#include "kernels/formats/slim/segments.hpp"

#include "kernels/formats/cuts.hpp"

namespace spbench::slim {

bool has_room_for_segments(const Matrix& matrix) {
  constexpr Index bytes_an_entry = 64;
  return matrix.nnz() <= memory::available() / bytes_an_entry;
}

Matrix matrix_of_segments(const Matrix& whole, const Buffer<Range>& segments, const Team& team) {
  Buffer<Index> offsets(segments.size() + 1, 0);
  for (Index i = 0; i < segments.size(); ++i) offsets[i + 1] = offsets[i] + segments[i].size();
  const std::vector<Index> starts = cut_by_cost(
      segments.size(), divide_up(offsets.back(), piece_size), [&](Index i) { return offsets[i]; });

  const auto gathered = [&]<class Piece>(const Pieced<Piece>& source) {
    std::vector<Piece> pieces(source.size() == 0 ? 0 : starts.size() - 1);
    team.run_shares(pieces.size(), [&](Range own) {
      Buffer<typename Piece::Element> elements;
      for (Index piece = own.begin; piece < own.end; ++piece) {
        const Index first = offsets[starts[piece]];
        elements.resize(offsets[starts[piece + 1]] - first);
        for (Index i = starts[piece]; i < starts[piece + 1]; ++i) {
          source.read(segments[i].begin,
                      std::span(elements).subspan(offsets[i] - first, segments[i].size()));
        }
        pieces[piece] = Piece(elements);
      }
    });
    return Pieced<Piece>(std::move(pieces));
  };
  Matrix matrix;
  matrix.rows.count = segments.size();
  matrix.columns.count = whole.columns.count;
  matrix.row_offsets.append(PackedInts(offsets));
  matrix.column_ids = gathered(whole.column_ids);
  matrix.values = gathered(whole.values);
  matrix.extras = gathered(whole.extras);
  matrix.is_complex = whole.is_complex;
  matrix.is_transposed = whole.is_transposed;
  return matrix;
}

}  // namespace spbench::slim
