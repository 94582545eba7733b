#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format levels_format();

}  // namespace spbench
