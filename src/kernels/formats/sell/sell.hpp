#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format sell_format();

}  // namespace spbench
