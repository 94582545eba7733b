#pragma once

#include "formats/format.hpp"

namespace spbench {

Format ell_format();

}  // namespace spbench
