#pragma once

#include "formats/format.hpp"

namespace spbench {

Format csr_format();

}  // namespace spbench
