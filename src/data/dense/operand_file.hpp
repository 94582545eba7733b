#pragma once

#include <memory>
#include <string>

#include "data/dense/operand.hpp"
#include "spbench/observer.hpp"

namespace spbench {

/// Reads `--x`: any tensor file, or a bare column of numbers. For each side of the operand, it has
/// that side's modes, or one for the logical index. What it omits is 0. A ktensor gives
/// several operands.
std::unique_ptr<OperandSource> read_operand(const std::string& path, Observer& observer);

}  // namespace spbench
