// A TTMc kernel for spbench to compile, check, time and rank. Edit `compute`, and run
//
//   spbench run --tns nips.tns --op ttmc,tucker --plugin THIS_FILE.cpp
//
// It is compiled for each case, with OpenMP and with the SPBENCH_ constants below defined. A
// `prepare` function can build a format of your own, as `spbench source --plugin-header` explains.
#include <spbench/plugin.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace {

using Value = SPBENCH_VALUE;
using Index = SPBENCH_INDEX;

// Adds the entries whose index in the output mode is from `first_row` up to `end_row`.
void compute_rows(const spbench_problem& problem, const spbench_factors& factors, int64_t first_row,
                  int64_t end_row, Value* result) {
  const auto index = [&](int mode, int64_t entry) -> int64_t {
    return static_cast<const Index*>(problem.indices[mode])[entry];
  };
  int64_t width = 1;
  for (int mode = 0; mode < problem.order; ++mode)
    width *= mode == factors.output_mode ? 1 : problem.ranks[mode];
  std::vector<Value> kronecker(static_cast<std::size_t>(width));
  Value* terms = kronecker.data();
  std::fill(result + first_row * width, result + end_row * width, Value{});
  for (int64_t entry = 0; entry < problem.entries; ++entry) {
    const int64_t row = index(factors.output_mode, entry);
    if (row < first_row || row >= end_row) continue;
    // The Kronecker product grows from the last mode, which varies fastest.
    terms[0] = static_cast<const Value*>(problem.values)[entry];
    int64_t count = 1;
    for (int mode = problem.order - 1; mode >= 0; --mode) {
      if (mode == factors.output_mode) continue;
      const int64_t rank = problem.ranks[mode];
      const Value* factor_row =
          static_cast<const Value*>(factors.matrices[mode]) + index(mode, entry) * rank;
      for (int64_t c = rank - 1; c >= 0; --c) {
        for (int64_t i = 0; i < count; ++i) terms[c * count + i] = terms[i] * factor_row[c];
      }
      count *= rank;
    }
    for (int64_t i = 0; i < width; ++i) result[row * width + i] += terms[i];
  }
}

// Timed again and again, for one output mode at a time. It must overwrite the whole result.
int compute(const spbench_problem* problem, spbench_plan* /*plan*/, const void* operand,
            void* result) {
  // Only a shared library that was built beforehand can meet another case than its own.
  if (problem->dtype != SPBENCH_DTYPE || problem->index_bits != SPBENCH_INDEX_BITS)
    return SPBENCH_DECLINED;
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

}  // namespace

const spbench_plugin* spbench_get_plugin() {
  static const spbench_plugin plugin{
      sizeof plugin, SPBENCH_PLUGIN_VERSION, SPBENCH_TTMC, nullptr, nullptr, compute, nullptr};
  return &plugin;
}
