#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format csr_format();

}  // namespace spbench
