#pragma once

#include "bench/check/check.hpp"
#include "kernels/primitives/spgemm/sparse_product.hpp"

namespace spbench {

/// What the result and its check take together.
double bytes_of_checked_product(const SparseInput& input, const Problem& problem);

/// Holds the last result against the right structure and values, with no code of any kernel. A
/// kernel that is not spbench's own may leave out an entry whose sum is 0.
CheckResult check_product(const SparseProduct& product);

}  // namespace spbench
