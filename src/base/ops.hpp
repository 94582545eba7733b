// The families of operations.
#pragma once

#include "spbench/options.hpp"

namespace spbench {

constexpr bool is_matrix_product(Op op) { return op == Op::spmv || op == Op::spmm; }

/// True for the operations that `--k` gives a width.
constexpr bool has_width(Op op) { return op == Op::spmm || op == Op::gcn; }

}  // namespace spbench
