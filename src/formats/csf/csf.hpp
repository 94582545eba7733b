#pragma once

#include "formats/format.hpp"

namespace spbench {

Format csf_format();

}  // namespace spbench
