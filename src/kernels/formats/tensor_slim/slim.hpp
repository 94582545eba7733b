#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format tensor_slim_format();

}  // namespace spbench
