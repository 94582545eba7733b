#pragma once

#include "kernels/backends/cuda/abi.kernel.hpp"
#include "kernels/formats/packed_matrix.hpp"

namespace spbench::cuda {

/// How neighbouring threads cover a row of a dense matrix.
struct TeamShape {
  explicit TeamShape(const Problem& problem);

  Index width = 1;  ///< The elements that a thread loads at once.
  Index lanes = 1;
};

struct Launch {
  Index units = 0;  ///< Rows or tiles.
  Index threads_a_unit = 1;
  bool clears_result = false;
};

/// A matrix packed for the GPU, while it is still in the host's memory. Its first array lists the
/// rows that are cut between tiles.
class GpuMatrix : public PackedMatrix {
 public:
  virtual Launch launch() const = 0;

  Index cut_row_count() const { return arrays().front().count(); }
  /// One self-contained CUDA file, with the kernels `spbench_multiply` and `spbench_add_carries`.
  std::string source() const;

 protected:
  GpuMatrix(const Matrix& matrix, const Problem& problem, Buffer<gpu::CutRow> cut_rows = {});

  virtual void fill_format(const Team& team) = 0;

  /// For a kernel that takes that many tiles.
  Launch tiled_launch(Index tiles) const;
  Workspace with_carries(Index tiles) const;

 private:
  void fill(const Team& team) final;

  Buffer<gpu::CutRow> planned_cut_rows_;
  FormatArray& cut_rows_;
};

/// Notes that `tile` leaves a carry for `row`. The tiles must come in order.
void add_carry(Buffer<gpu::CutRow>& cut_rows, Index row, Index tile);

}  // namespace spbench::cuda
