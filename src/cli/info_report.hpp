#pragma once

#include <string>
#include <vector>

#include "cli/tools/tensor_info.hpp"

namespace spbench::cli {

std::string info_as_text(const TensorInfo& info);
std::string info_as_json(const std::vector<TensorInfo>& infos);

}  // namespace spbench::cli
