// The options that name the tensors, and say how to read and flatten them.
#pragma once

#include <vector>

#include "base/option.hpp"

namespace spbench {

std::vector<Option> file_options();
std::vector<Option> input_options();

}  // namespace spbench
