#pragma once

#include <string_view>
#include <vector>

#include "formats/format.hpp"

namespace spbench {

const std::vector<Format>& all_formats();

struct Kernel {
  const Format* format = nullptr;
  const Variant* variant = nullptr;
  Device device = Device::cpu;  ///< Where it is asked to run. It is skipped if that is not its own.

  bool operator==(const Kernel&) const = default;
};

std::vector<std::string_view> format_names();

// These throw InputError.
/// Where a format for matrices and one for tensors have the name, `keeps_modes` chooses.
const Format& find_format(std::string_view name, bool keeps_modes = false);
const Format& find_format_with_parameter(std::string_view name);

}  // namespace spbench
