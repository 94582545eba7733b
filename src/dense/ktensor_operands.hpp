#pragma once

#include <memory>
#include <string>

#include "dense/operand.hpp"
#include "io/loaded_tensor.hpp"

namespace spbench {

/// Operand m is the model's factor m. `name` is the file's, for messages.
std::unique_ptr<OperandSource> make_ktensor_operands(std::string name, Ktensor model);

}  // namespace spbench
