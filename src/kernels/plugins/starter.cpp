// A kernel for spbench to compile, check, time and rank. Edit `compute`, and run
//
//   spbench run --tns nips.tns --plugin THIS_FILE.cpp
//
// It is compiled for each case, with OpenMP and with the SPBENCH_ constants below defined.
#include <spbench/plugin.h>

#include <complex>
#include <cstdio>
#include <numeric>

namespace {

using Value = SPBENCH_VALUE;
using Index = SPBENCH_INDEX;

// The dense columns that are summed together, in registers.
constexpr int strip = SPBENCH_K == 0 ? 1 : SPBENCH_K <= 64 ? SPBENCH_K : std::gcd(SPBENCH_K, 64);

// With the default options both dense matrices are row-major, and this is true.
constexpr bool is_plain = SPBENCH_LAYOUT == SPBENCH_ROW_MAJOR && SPBENCH_TRANSPOSE_B == 0;

template <class T>
T as_multiplied(T stored) {
  return stored;
}
template <class T>
std::complex<T> as_multiplied(std::complex<T> stored) {
  return SPBENCH_TRANSPOSE_B != 0 ? std::conj(stored) : stored;
}

// Timed once, as pack_ms. Build a format of your own here, and keep it in plan->state.
int prepare(const spbench_problem* problem, spbench_plan* plan) {
  // Only a shared library that was built beforehand can meet another case than its own.
  if (problem->dtype != SPBENCH_DTYPE || problem->index_bits != SPBENCH_INDEX_BITS ||
      problem->layout != SPBENCH_LAYOUT || problem->transpose_b != SPBENCH_TRANSPOSE_B ||
      (SPBENCH_K != 0 && problem->k != SPBENCH_K)) {
    static_cast<void>(
        std::snprintf(plan->reason, sizeof plan->reason, "it was built for another case"));
    return SPBENCH_DECLINED;
  }
  return SPBENCH_OK;
}

// Timed again and again. It must overwrite the whole result.
int compute(const spbench_problem* problem, spbench_plan* /*plan*/, const void* operand,
            void* result) {
  const auto* offsets = static_cast<const Index*>(problem->row_offsets);
  const auto* columns = static_cast<const Index*>(problem->column_indices);
  const auto* values = static_cast<const Value*>(problem->values);
  const auto* x = static_cast<const Value*>(operand);
  auto* y = static_cast<Value*>(result);

#pragma omp parallel for schedule(static) num_threads(problem->threads)
  for (int64_t row = 0; row < problem->rows; ++row) {
    const int64_t k = SPBENCH_K != 0 ? SPBENCH_K : problem->k;
    for (int64_t first = 0; first < k; first += strip) {
      Value sums[strip] = {};
      for (int64_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        for (int64_t c = 0; c < strip; ++c) {
          const int64_t at = is_plain ? columns[entry] * k + first + c
                                      : columns[entry] * problem->operand_row_step +
                                            (first + c) * problem->operand_column_step;
          sums[c] += values[entry] * as_multiplied(x[at]);
        }
      }
      for (int64_t c = 0; c < strip; ++c) {
        y[is_plain ? row * k + first + c
                   : row * problem->result_row_step + (first + c) * problem->result_column_step] =
            sums[c];
      }
    }
  }
  return SPBENCH_OK;
}

// Free plan->state here.
void release(spbench_plan* /*plan*/) {}

}  // namespace

const spbench_plugin* spbench_get_plugin() {
  static const spbench_plugin plugin{
      sizeof plugin, SPBENCH_PLUGIN_VERSION, SPBENCH_SPMV | SPBENCH_SPMM, nullptr, prepare, compute,
      release};
  return &plugin;
}
