#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format dia_format();

}  // namespace spbench
