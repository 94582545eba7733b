#pragma once

#include "formats/format.hpp"

namespace spbench {

Format dia_format();

}  // namespace spbench
