#pragma once

#include <string>

namespace spbench::cuda {

/// As "13.0". These throw Unsupported.
std::string nvrtc_version();
void require_architecture(int architecture);

}  // namespace spbench::cuda
