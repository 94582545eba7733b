#pragma once

#include "formats/format.hpp"

namespace spbench {

Format csc_format();

}  // namespace spbench
