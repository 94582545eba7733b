#pragma once

#include "formats/format.hpp"

namespace spbench {

Format alto_format();

}  // namespace spbench
