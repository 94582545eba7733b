#pragma once

#include <memory>
#include <string>

#include "bench/operand.hpp"
#include "spbench/observer.hpp"

namespace spbench {

/// Reads `--x`: any tensor file, or a bare column of numbers. Its modes are the matrix's column
/// modes, or one for the logical column, and then for SpMM the dense column. What it omits is 0.
std::unique_ptr<Operand> read_operand(const std::string& path, Observer& observer);

}  // namespace spbench
