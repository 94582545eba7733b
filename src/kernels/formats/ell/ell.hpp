#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

Format ell_format();

}  // namespace spbench
