#include "kernels/backends/cuda/gpu_matrix.hpp"

#include <fmt/format.h>

#include <numeric>

#include "kernels/formats/kernel_source.hpp"

namespace spbench::cuda {

TeamShape::TeamShape(const Problem& problem) {
  constexpr Index widest_load = 16;
  if (!problem.result_by_columns() && !problem.operand_by_columns())
    width = std::gcd(problem.k, widest_load / problem.element_bytes());
  lanes = std::min<Index>(std::bit_ceil(problem.k / width), gpu::warp_lanes);
}

GpuMatrix::GpuMatrix(const Matrix& matrix, const Problem& problem, Buffer<gpu::CutRow> cut_rows)
    : PackedMatrix(matrix, problem),
      planned_cut_rows_(std::move(cut_rows)),
      cut_rows_(declare(planned_cut_rows_.size(), sizeof(gpu::CutRow))) {}

void GpuMatrix::fill(const Team& team) {
  cut_rows_.copy(planned_cut_rows_.data(), planned_cut_rows_.size(), 0);
  fill_format(team);
}

Launch GpuMatrix::tiled_launch(Index tiles) const {
  return {tiles, problem().k == 1 ? gpu::warp_lanes : TeamShape(problem()).lanes};
}

Workspace GpuMatrix::with_carries(Index tiles) const {
  Workspace needs = PackedMatrix::workspace();
  needs.scratch_bytes = static_cast<double>(tiles) * static_cast<double>(problem().row_bytes());
  return needs;
}

std::string GpuMatrix::source() const {
  const KernelCode kernel = code();
  const TeamShape team(problem());
  return paste_headers(kernel.headers) +
         fmt::format(R"(// ---- this case

using namespace spbench::gpu;
using Case = Product<{}, {}, {}, {}, {}, {}>;

extern "C" __global__ void spbench_multiply(const Arguments arguments) {{
  {}::multiply(arguments);
}}

extern "C" __global__ void spbench_add_carries(const Arguments arguments) {{
  add_carries<Case>(arguments);
}}
)",
                     element_type_name(problem().dtype), problem().k, team.width, team.lanes,
                     problem().result_by_columns(), problem().operand_by_columns(), kernel.type);
}

void add_carry(Buffer<gpu::CutRow>& cut_rows, Index row, Index tile) {
  if (cut_rows.empty() || cut_rows.back().row != row) cut_rows.push_back({row, tile, tile});
  cut_rows.back().last_tile = tile + 1;
}

}  // namespace spbench::cuda
