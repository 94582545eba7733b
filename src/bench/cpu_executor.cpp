#include "bench/cpu_executor.hpp"

#include <omp.h>

#include <algorithm>

#include "core/stopwatch.hpp"

namespace spbench {
namespace {

constexpr unsigned char poison_byte = 0xff;

}  // namespace

CpuExecutor::CpuExecutor(const PackedMatrix& packed, const kernel::Phases& phases,
                         const Bytes& operand, Index result_row_bytes, const Team& team)
    : phases_(phases),
      schedule_(packed.schedule()),
      result_row_bytes_(result_row_bytes),
      result_(schedule_.cuts.back().row * result_row_bytes),
      scratch_(schedule_.scratch_bytes),
      arguments_{packed.view(), operand.as(), result_.as(), scratch_.as(), schedule_.cuts.data()} {
  poison(team);
}

void CpuExecutor::poison(const Team& team) {
  team.run([&](int part) {
    const kernel::Cut* cut = &schedule_.cuts[static_cast<Index>(part)];
    auto* rows = result_.as<unsigned char>();
    std::fill(rows + cut[0].row * result_row_bytes_, rows + cut[1].row * result_row_bytes_,
              poison_byte);
  });
  std::fill_n(scratch_.as<unsigned char>(), scratch_.size(), poison_byte);
}

double CpuExecutor::time_calls(Index calls, const Team& team) const {
  const Stopwatch time;
  for (Index i = 0; i < calls; ++i) call(team.size());
  return time.elapsed_ms();
}

void CpuExecutor::call(int parts) const {
  const auto run_phases = [&](int part) {
    for (int i = 0; i < kernel::Phases::capacity && phases_.list[i] != nullptr; ++i) {
      if (i > 0 && parts > 1) {
#pragma omp barrier
      }
      phases_.list[i](arguments_, part, parts);
    }
  };
  if (parts == 1) return run_phases(0);
#pragma omp parallel num_threads(parts)
  run_phases(omp_get_thread_num());
}

}  // namespace spbench
