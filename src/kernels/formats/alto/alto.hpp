#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format alto_format();

}  // namespace spbench
