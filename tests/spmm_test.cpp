#include "support/catch.hpp"
#include "support/kernel_sweep.hpp"

namespace spbench::test {

TEST_CASE("every kernel does SpMM in every type, layout and transpose") {
  using enum Dtype;
  using enum IndexWidth;
  using enum Layout;
  // The last three columns: transposes A, transposes B, fits the cache.
  sweep_kernels({{f64, 24, 16, bits32, row, false, false, false},
                 {f64, 11, 64, bits64, column, true, false, true},
                 {f32, 16, 64, bits32, row, true, true, false},
                 {i64, 3, 32, bits64, column, false, true, false},
                 {i32, 7, 16, bits32, row, true, false, true},
                 {i16, 19, 32, bits32, column, false, false, true},
                 {c128, 4, 64, bits64, row, false, true, false},
                 {c64, 5, 32, bits32, column, true, true, true}});
}

}  // namespace spbench::test
