#pragma once

#include "formats/format.hpp"

namespace spbench {

Format hicoo_format();

}  // namespace spbench
