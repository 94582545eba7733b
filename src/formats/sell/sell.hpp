#pragma once

#include "formats/format.hpp"

namespace spbench {

Format sell_format();

}  // namespace spbench
