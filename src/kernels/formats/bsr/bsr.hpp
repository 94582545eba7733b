#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format bsr_format();

}  // namespace spbench
