#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format csf_format();

}  // namespace spbench
