#pragma once

#include <string>
#include <vector>

#include "base/wrapping.hpp"
#include "cli/tools/tensor_info.hpp"

namespace spbench::cli {

std::string info_as_text(const TensorInfo& info, TextStyle style);
std::string info_as_json(const std::vector<TensorInfo>& infos);

}  // namespace spbench::cli
