#pragma once

#include "formats/format.hpp"

namespace spbench {

Format bsr_format();

}  // namespace spbench
