// The whole product of types, layouts and transposes, on one small matrix and unoptimised. The
// sweeps in spmv_test.cpp and spmm_test.cpp take some of them through hard matrices.
#include "base/choices.hpp"
#include "support/build_facts.hpp"
#include "support/cases.hpp"
#include "support/catch.hpp"

namespace spbench::test {
namespace {

Matrix small_matrix(Dtype dtype, bool transpose) {
  return random_matrix(21, 21, [](Random& r, Index) { return r.below(9); },
                       is_complex(dtype) ? random_complex : small_count, {},
                       {.modes = {}, .column_modes = {}, .transpose = transpose});
}

}  // namespace

TEST_CASE("every kernel is right in every type, layout and transpose that it claims") {
  const Compiler compiler(test_compiler("-O0"));
  for (const auto& [name, dtype] : choices(Dtype{})) {
    for (unsigned form = 0; form < 8; ++form) {
      INFO(name << ", form " << form);
      const Matrix matrix = small_matrix(dtype, (form & 4) != 0);
      for (const KernelChoice& kernel : cpu_kernels()) {
        if (kernel.variant->script) continue;  // tests/python races these
        // Eigen takes seconds to compile, so it has every layout only in one type.
        const bool is_eigens_turn =
            dtype == Dtype::c64 || form % 4 == static_cast<unsigned>(dtype) % 4;
        if (kernel.variant->name == "eigen" && !is_eigens_turn) continue;
        Case which = case_of(kernel, dtype, 3, 2);
        which.problem.layout = (form & 1) != 0 ? Layout::column : Layout::row;
        which.problem.transposes_operand = (form & 2) != 0;
        run_on(matrix, which, compiler);
      }
    }
  }
}

}  // namespace spbench::test
