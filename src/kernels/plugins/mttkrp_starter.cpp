// An MTTKRP kernel for spbench to compile, check, time and rank. Edit `compute`, and run
//
//   spbench run --tns nips.tns --op mttkrp,cp --plugin THIS_FILE.cpp
//
// It is compiled for each case, with OpenMP and with the SPBENCH_ constants below defined.
#include <spbench/plugin.h>

#include <algorithm>
#include <cstdio>

namespace {

using Value = SPBENCH_VALUE;
using Index = SPBENCH_INDEX;

// Timed once, as pack_ms, however many output modes there are. Build a format of your own here, and
// keep it in plan->state.
int prepare(const spbench_problem* problem, spbench_plan* plan) {
  // Only a shared library that was built beforehand can meet another case than its own.
  if (problem->dtype != SPBENCH_DTYPE || problem->index_bits != SPBENCH_INDEX_BITS ||
      (SPBENCH_K != 0 && problem->k != SPBENCH_K) ||
      (SPBENCH_ORDER != 0 && problem->order != SPBENCH_ORDER)) {
    static_cast<void>(
        std::snprintf(plan->reason, sizeof plan->reason, "it was built for another case"));
    return SPBENCH_DECLINED;
  }
  return SPBENCH_OK;
}

// Adds the entries whose index in the output mode is from `first_row` up to `end_row`.
void compute_rows(const spbench_problem& problem, const spbench_factors& factors, int64_t first_row,
                  int64_t end_row, Value* result) {
  const int64_t rank = SPBENCH_K != 0 ? SPBENCH_K : problem.k;
  const int order = SPBENCH_ORDER != 0 ? SPBENCH_ORDER : problem.order;
  const auto index = [&](int mode, int64_t entry) -> int64_t {
    return static_cast<const Index*>(problem.indices[mode])[entry];
  };
  // The columns that are multiplied together, in registers.
  constexpr int64_t strip = SPBENCH_K != 0 && SPBENCH_K <= 64 ? SPBENCH_K : 16;

  std::fill(result + first_row * rank, result + end_row * rank, Value{});
  for (int64_t entry = 0; entry < problem.entries; ++entry) {
    const int64_t row = index(factors.output_mode, entry);
    if (row < first_row || row >= end_row) continue;
    for (int64_t first = 0; first < rank; first += strip) {
      const int64_t width = std::min(strip, rank - first);
      Value terms[strip];
      std::fill_n(terms, width, static_cast<const Value*>(problem.values)[entry]);
      for (int mode = 0; mode < order; ++mode) {
        if (mode == factors.output_mode) continue;
        const auto* factor = static_cast<const Value*>(factors.matrices[mode]);
#pragma omp simd
        for (int64_t c = 0; c < width; ++c)
          terms[c] *= factor[index(mode, entry) * rank + first + c];
      }
#pragma omp simd
      for (int64_t c = 0; c < width; ++c) result[row * rank + first + c] += terms[c];
    }
  }
}

// Timed again and again, for one output mode at a time. It must overwrite the whole result.
int compute(const spbench_problem* problem, spbench_plan* /*plan*/, const void* operand,
            void* result) {
  const auto& factors = *static_cast<const spbench_factors*>(operand);
  const int64_t rows = problem->mode_sizes[factors.output_mode];
  const int parts = problem->threads;
  // Each thread has its own rows, so none needs a lock. But each reads all the entries.
#pragma omp parallel for schedule(static) num_threads(parts)
  for (int part = 0; part < parts; ++part) {
    compute_rows(*problem, factors, rows * part / parts, rows * (part + 1) / parts,
                 static_cast<Value*>(result));
  }
  return SPBENCH_OK;
}

// Free plan->state here.
void release(spbench_plan* /*plan*/) {}

}  // namespace

const spbench_plugin* spbench_get_plugin() {
  static const spbench_plugin plugin{
      sizeof plugin, SPBENCH_PLUGIN_VERSION, SPBENCH_MTTKRP, nullptr, prepare, compute, release};
  return &plugin;
}
