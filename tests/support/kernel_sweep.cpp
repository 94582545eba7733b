#include "support/kernel_sweep.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/build_facts.hpp"
#include "support/catch.hpp"

namespace spbench::test {
namespace {

/// Integers are large enough for their products to wrap.
Value values_for(Dtype dtype) {
  if (is_complex(dtype)) return random_complex;
  if (!is_integer(dtype)) return small_count;
  return [bits = 8 * element_bytes(dtype)](Random& r) {
    return std::to_string(static_cast<std::int64_t>(r.below(UINT64_MAX)) >> (64 - bits));
  };
}

/// They share one encoding, so that each setting compiles slim's kernel only once or twice.
std::vector<Matrix> awkward_matrices(const SweepSetting& setting) {
  std::vector<Matrix> matrices;
  const auto add = [&](Index rows, Index columns, const Rule& length) {
    matrices.push_back(
        random_matrix(rows, columns, length, values_for(setting.dtype), {},
                      {.modes = {}, .column_modes = {}, .transpose = setting.transposes_a}));
  };
  add(2100, 43, [](Random& r, Index row) {
    return row < 40 || row > 2070 || r.below(2) == 0 ? 0 : r.below(7);
  });
  add(2070, 5, [](Random&, Index) { return 1; });
  add(11, 1301, [](Random& r, Index row) { return row == 7 ? 1250 : r.below(3); });
  add(2, 300, [](Random&, Index row) { return 40 + row; });
  add(70, 203, [](Random& r, Index row) { return row < 35 ? 70 : r.below(200); });
  add(5, 300, [](Random&, Index) { return 0; });
  return matrices;
}

}  // namespace

void sweep_kernels(const std::vector<SweepSetting>& settings) {
  for (const SweepSetting& setting : settings) {
    INFO("setting " << &setting - settings.data());
    const Compiler compiler(
        test_compiler(fmt::format("-DSPBENCH_VECTOR_BYTES={}", setting.vector_bytes)));
    for (const Matrix& matrix : awkward_matrices(setting)) {
      for (const KernelChoice& kernel : cpu_kernels()) {
        // It takes seconds to compile, and has its own vectors.
        if (kernel.variant->name == "eigen" || kernel.variant->script) continue;
        Case which = case_of(kernel, setting.dtype, setting.k, setting.threads);
        // Left to itself, bsr would compile a kernel for each matrix.
        which.problem.parameters = {{"bsr-block", setting.fits_cache ? "3x2" : "8x5"}};
        which.problem.index_width = setting.index;
        which.problem.layout = setting.layout;
        which.problem.transposes_operand = setting.transposes_b;
        which.problem.padding_limit = HUGE_VAL;
        which.problem.cache_bytes = setting.fits_cache ? vast_caches() : tiny_caches();
        run_on(matrix, which, compiler);
      }
    }
  }
}

}  // namespace spbench::test
