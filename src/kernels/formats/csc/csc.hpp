#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format csc_format();

}  // namespace spbench
