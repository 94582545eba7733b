#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format coo_format();

}  // namespace spbench
