#pragma once

#include "formats/format.hpp"

namespace spbench {

Format coo_format();

}  // namespace spbench
