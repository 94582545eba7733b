#include "kernels/backends/cuda/csr.hpp"

#include <fmt/format.h>

#include "base/system/parallel.hpp"
#include "kernels/backends/cuda/gpu_matrix.hpp"
#include "kernels/formats/packing.hpp"

namespace spbench::cuda {
namespace {

constexpr const char* csr_header = "kernels/backends/cuda/csr.kernel.hpp";

class GpuCsr : public GpuMatrix {
 public:
  Index index_bits() const override { return 8 * columns_.width(); }

 protected:
  GpuCsr(const Matrix& matrix, const Problem& problem, Buffer<gpu::CutRow> cut_rows = {})
      : GpuMatrix(matrix, problem, std::move(cut_rows)),
        offsets_(declare(matrix.rows.count + 1, standard_index_bytes(matrix, problem.index_width))),
        columns_(declare(matrix.nnz(), offsets_.width())),
        values_(declare(matrix.nnz(), problem.element_bytes())) {}

  void fill_format(const Team& team) override {
    const auto copy = [&](const IndexArray& source, FormatArray& target) {
      team.run_shares(target.count(), [&](Range own) {
        Buffer<Index> indices;
        for_each_batch(own, [&](Range batch) {
          source.read(batch, indices);
          target.store_indices(indices, batch.begin);
        });
      });
    };
    copy(matrix().row_offsets, offsets_);
    copy(matrix().column_ids, columns_);
    team.run_shares(matrix().nnz(), [&](Range own) {
      matrix().read_elements(own, problem().dtype, values_.at(own.begin));
    });
  }

 private:
  FormatArray& offsets_;
  FormatArray& columns_;
  FormatArray& values_;
};

class CsrByRows : public GpuCsr {
 public:
  CsrByRows(const Matrix& matrix, const Problem& problem, RowThreads row_threads)
      : GpuCsr(matrix, problem), row_threads_(row_threads), lanes_(TeamShape(problem).lanes) {}

  Launch launch() const override { return {matrix().rows.count, teams() * lanes_}; }

  std::string detail() const override {
    return row_threads_ == RowThreads::one_team ? "" : fmt::format("lanes={}", teams() * lanes_);
  }

  KernelCode code() const override {
    return {{csr_header}, fmt::format("CsrRows<Case, U{}, {}>", index_bits(), teams())};
  }

 private:
  Index teams() const {
    if (row_threads_ == RowThreads::one_team) return 1;
    const Index mean_length = matrix().nnz() / std::max<Index>(matrix().rows.count, 1);
    return std::min(std::bit_floor(std::max<Index>(mean_length, 2)), gpu::warp_lanes / lanes_);
  }

  RowThreads row_threads_;
  Index lanes_;
};

struct MergePath {
  MergePath(const Matrix& matrix, const Problem& problem) {
    const Index capacity = problem.k == 1 ? gpu::spmv_tile : gpu::spmm_tile;
    const Index tiles = divide_up(matrix.rows.count + matrix.nnz(), capacity);
    cuts.assign(tiles + 1, {matrix.rows.count, matrix.nnz()});
    parallel_ranges(tiles, batch_size, [&](Range range) {
      for (Index tile = range.begin; tile < range.end; ++tile) {
        const auto [row, entry] = cut_merge_path(matrix, tile, tiles);
        cuts[tile] = {row, entry};
      }
    });
    for (Index tile = 1; tile < tiles; ++tile) {
      const gpu::MergeCut cut = cuts[tile];
      if (cut.entry > matrix.row_offsets[cut.row]) add_carry(cut_rows, cut.row, tile - 1);
    }
  }

  Buffer<gpu::MergeCut> cuts;
  Buffer<gpu::CutRow> cut_rows;
};

class CsrByMergePath : public GpuCsr {
 public:
  CsrByMergePath(const Matrix& matrix, const Problem& problem, MergePath path)
      : GpuCsr(matrix, problem, std::move(path.cut_rows)),
        planned_cuts_(std::move(path.cuts)),
        cuts_(declare(planned_cuts_.size(), sizeof(gpu::MergeCut))) {}

  Launch launch() const override { return tiled_launch(cuts_.count() - 1); }
  Workspace workspace() const override { return with_carries(launch().units); }
  std::string detail() const override { return {}; }

  KernelCode code() const override {
    return {{csr_header},
            fmt::format("Merge{}<Case, U{}>", problem().k == 1 ? "Spmv" : "Spmm", index_bits())};
  }

 private:
  void fill_format(const Team& team) override {
    GpuCsr::fill_format(team);
    cuts_.copy(planned_cuts_.data(), planned_cuts_.size(), 0);
  }

  Buffer<gpu::MergeCut> planned_cuts_;
  FormatArray& cuts_;
};

}  // namespace

Planner rows_planner(RowThreads row_threads) {
  return [row_threads](const SparseInput& input, const Problem& problem, const Team&) {
    return std::make_unique<CsrByRows>(input.matrix, problem, row_threads);
  };
}

Planner merge_planner() {
  return [](const SparseInput& input, const Problem& problem, const Team&) {
    return std::make_unique<CsrByMergePath>(input.matrix, problem,
                                            MergePath(input.matrix, problem));
  };
}

}  // namespace spbench::cuda
