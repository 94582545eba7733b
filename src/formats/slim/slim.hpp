#pragma once

#include "formats/format.hpp"

namespace spbench {

Format slim_format();

}  // namespace spbench
