#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/kernel_sweep.hpp"

namespace spbench::test {

TEST_CASE("every kernel does SpMV on awkward matrices, in every type and vector width") {
  using enum Dtype;
  using enum IndexWidth;
  using enum Layout;
  // Type, k, threads, vector bytes, index, layout, transposes A, transposes B, fits the cache.
  sweep_kernels({{f64, 1, 7, 64, bits32, row, false, false, false},
                 {f64, 1, 1, 16, bits64, column, true, true, true},
                 {f32, 1, 7, 32, bits64, row, false, true, false},
                 {i64, 1, 3, 32, bits32, row, true, false, true},
                 {i32, 1, 7, 16, bits32, column, false, false, false},
                 {i16, 1, 2, 64, bits64, row, false, false, true},
                 {c128, 1, 5, 16, bits32, row, true, true, false},
                 {c64, 1, 7, 64, bits64, row, false, false, false}});
}

TEST_CASE("every kernel confines nan and inf to their own rows") {
  const Value sometimes_odd = [](Random& r) {
    return r.below(50) > 0 ? fmt::format("{}", r.real()) : r.below(2) == 0 ? "inf" : "nan";
  };
  const Matrix matrix = random_matrix(
      300, 200, [](Random& r, Index) { return r.below(6); }, sometimes_odd);
  for (const KernelChoice& kernel : own_kernels()) {
    CHECK_FALSE(
        run_on(matrix, case_of(kernel, Dtype::f64, 1, 3), shared_compiler()).record.checksum);
  }
}

}  // namespace spbench::test
