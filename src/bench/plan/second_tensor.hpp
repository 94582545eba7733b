// What `--with` and `--with-modes` ask for.
#pragma once

#include <optional>
#include <vector>

#include "data/tensor/contraction.hpp"
#include "data/tensor/matrix.hpp"
#include "spbench/observer.hpp"
#include "spbench/options.hpp"

namespace spbench {

/// The modes of `--with-modes`, in the order of the ascending column modes.
std::vector<int> paired_modes(const RunOptions& options);

/// Empty without `--with`. Throws InputError and ResourceError.
std::optional<Matrix> load_second_tensor(const RunOptions& options, Observer& observer);

/// Throws InputError unless the modes match. Both tensors must outlive the result.
Partner partner_of(const Matrix& first, const std::optional<Matrix>& second,
                   const RunOptions& options);

}  // namespace spbench
