#pragma once

#include "formats/format.hpp"

namespace spbench {

Format levels_format();

}  // namespace spbench
