#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format slim_format();

}  // namespace spbench
