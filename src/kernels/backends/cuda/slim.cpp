#include "kernels/backends/cuda/slim.hpp"

#include <fmt/format.h>

#include "base/unsupported.hpp"
#include "data/io/write/write_tensor.hpp"
#include "kernels/backends/cuda/gpu_matrix.hpp"
#include "kernels/formats/slim/value_coding.hpp"

namespace spbench::cuda {
namespace {

/// Calls `body(row, entries)` on each row that is not empty.
template <class Body>
void for_each_filled_row(const Matrix& matrix, Body body) {
  Buffer<Index> offsets;
  for_each_batch({0, matrix.rows.count}, [&](Range rows) {
    matrix.row_offsets.read({rows.begin, rows.end + 1}, offsets);
    for (Index i = 0; i < rows.size(); ++i) {
      if (offsets[i] < offsets[i + 1]) body(rows.begin + i, Range{offsets[i], offsets[i + 1]});
    }
  });
}

template <gpu::U32 Capacity>
struct Tiling {
  using Tile = gpu::SlimTile<Capacity>;

  Tiling(const Matrix& matrix, const Team& team) {
    for_each_filled_row(matrix, [&](Index row, Range entries) { add_row(row, entries); });
    if (matrix.nnz() > 0) close(matrix.nnz(), false);
    find_bases(matrix, team);
  }

  static Range entries_of(const Tile& tile) {
    return {tile.first_entry, tile.first_entry + tile.entries};
  }

  Buffer<Tile> tiles;
  Buffer<gpu::CutRow> cut_rows;
  Index filled_rows = 0;
  Index widest_offset = 0;

 private:
  // A cut row costs a second launch, so a tile that is three quarters full ends between rows.
  void add_row(Index row, Range entries) {
    const auto overflows = [&] { return entries.end - open_.first_entry > Capacity; };
    if (overflows() && entries.begin - open_.first_entry >= Capacity / 4 * 3)
      close(entries.begin, false);
    while (overflows()) {
      add_carry(cut_rows, row, tiles.size());
      close(open_.first_entry + Capacity, true);
    }
    const Index last = entries.end - 1 - open_.first_entry;
    open_.ends[last / 32] |= 1U << last % 32;
    ++filled_rows;
  }

  void close(Index end, bool is_cut) {
    open_.entries = static_cast<gpu::U32>(end - open_.first_entry);
    open_.is_cut = is_cut ? 1 : 0;
    tiles.push_back(open_);
    open_ = {{}, end, filled_rows, 0, 0, 0};
  }

  void find_bases(const Matrix& matrix, const Team& team) {
    const auto parts = static_cast<Index>(team.size());
    std::vector<Index> widest(parts);
    team.run([&](int thread) {
      const auto part = static_cast<Index>(thread);
      const Range own = share(tiles.size(), part, parts);
      Buffer<Index> columns;
      Index own_widest = 0;
      for (Tile& tile : std::span(tiles).subspan(own.begin, own.size())) {
        matrix.column_ids.read(entries_of(tile), columns);
        const auto [lowest, highest] = std::ranges::minmax(columns);
        tile.base_column = lowest;
        own_widest = std::max(own_widest, highest - lowest);
      }
      widest[part] = own_widest;
    });
    widest_offset = std::ranges::max(widest);
  }

  Tile open_{};
};

template <gpu::U32 Capacity>
class GpuSlim : public GpuMatrix {
 public:
  GpuSlim(const Matrix& matrix, const Problem& problem, const Team& team, Tiling<Capacity> tiling)
      : GpuMatrix(matrix, problem, std::move(tiling.cut_rows)),
        planned_tiles_(std::move(tiling.tiles)),
        coding_(matrix, problem.dtype, team),
        lists_rows_(tiling.filled_rows < matrix.rows.count),
        tiles_(declare(planned_tiles_.size(), sizeof(Tile))),
        columns_(declare(matrix.nnz(), static_cast<Index>(bytes_to_hold(tiling.widest_offset)))),
        values_(declare(matrix.nnz(), coding_.bytes_an_entry())),
        table_(declare(coding_.table().size(), problem.element_bytes())),
        rows_(declare(lists_rows_ ? tiling.filled_rows : 0, sizeof(gpu::Size))) {}

  Launch launch() const override {
    Launch whole = tiled_launch(tiles_.count());
    whole.clears_result = lists_rows_;
    return whole;
  }

  Workspace workspace() const override {
    return with_carries(cut_row_count() > 0 ? tiles_.count() : 0);
  }

  Index index_bits() const override { return 8 * columns_.width(); }

  std::string detail() const override {
    return fmt::format("values={} columns=u{}{}", coding_.name(), index_bits(),
                       lists_rows_ ? " rows=listed" : "");
  }

  KernelCode code() const override {
    return {
        {"kernels/backends/cuda/slim.kernel.hpp"},
        fmt::format("Slim<Case, U{}, {}, {}>", index_bits(), coding_.kernel_type(), lists_rows_)};
  }

 private:
  using Tile = gpu::SlimTile<Capacity>;

  void fill_format(const Team& team) override {
    tiles_.copy(planned_tiles_.data(), planned_tiles_.size(), 0);
    store_elements(problem().dtype, coding_.table(), table_.at(0));
    team.run_shares(planned_tiles_.size(), [&](Range own) {
      Buffer<Index> columns;
      Numbers numbers;
      for (const Tile& tile : std::span(planned_tiles_).subspan(own.begin, own.size())) {
        const Range entries = Tiling<Capacity>::entries_of(tile);
        matrix().column_ids.read(entries, columns);
        for (Index& column : columns) column -= tile.base_column;
        columns_.store_indices(columns, entries.begin);
        if (values_.width() == 0) continue;
        matrix().read_numbers(entries, numbers);
        coding_.encode(numbers, values_.at(entries.begin));
      }
    });
    if (!lists_rows_) return;
    Index listed = 0;
    for_each_filled_row(matrix(), [&](Index row, Range) { rows_.set_index(listed++, row); });
  }

  Buffer<Tile> planned_tiles_;
  slim::ValueCoding coding_;
  bool lists_rows_;
  FormatArray& tiles_;
  FormatArray& columns_;
  FormatArray& values_;
  FormatArray& table_;
  FormatArray& rows_;
};

template <gpu::U32 Capacity>
std::unique_ptr<Packed> plan_tiles(const SparseInput& input, const Problem& problem,
                                   const Team& team) {
  return std::make_unique<GpuSlim<Capacity>>(input.matrix, problem, team,
                                             Tiling<Capacity>(input.matrix, team));
}

}  // namespace

Planner slim_planner() {
  return [](const SparseInput& input, const Problem& problem, const Team& team) {
    if (!problem.parameter(slim::tuning_parameter().name).empty())
      throw Unsupported("--slim-tune is for the kernels on the CPU");
    const auto plan = problem.k == 1 ? plan_tiles<gpu::spmv_tile> : plan_tiles<gpu::spmm_tile>;
    return plan(input, problem, team);
  };
}

}  // namespace spbench::cuda
