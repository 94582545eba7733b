#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format hicoo_format();

}  // namespace spbench
