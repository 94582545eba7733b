#include "support/catch.hpp"
#include "support/kernel_sweep.hpp"

namespace spbench::test {

TEST_CASE("every kernel does SpMM on awkward matrices, in every type and vector width") {
  using enum Dtype;
  using enum IndexWidth;
  using enum Layout;
  // Type, k, threads, vector bytes, index, layout, transposes A, transposes B, fits the cache.
  sweep_kernels({{f64, 24, 7, 16, bits32, row, false, false, false},
                 {f64, 11, 1, 64, bits64, column, true, false, true},
                 {f32, 16, 7, 64, bits32, row, true, true, false},
                 {i64, 3, 3, 32, bits64, column, false, true, false},
                 {i32, 7, 7, 16, bits32, row, true, false, true},
                 {i16, 19, 2, 32, bits32, column, false, false, true},
                 {c128, 2, 5, 64, bits64, row, false, false, false},
                 {c64, 5, 7, 32, bits32, column, true, true, true}});
}

}  // namespace spbench::test
