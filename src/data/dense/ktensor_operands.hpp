#pragma once

#include <memory>
#include <string>

#include "data/dense/operand.hpp"
#include "data/io/loaded_tensor.hpp"

namespace spbench {

/// Operand m is the model's factor m. `name` is the file's, for messages.
std::unique_ptr<OperandSource> make_ktensor_operands(std::string name, Ktensor model);

}  // namespace spbench
