#pragma once

#include <string_view>
#include <vector>

#include "formats/format.hpp"

namespace spbench {

const std::vector<Format>& all_formats();

struct Kernel {
  const Format* format = nullptr;
  const Variant* variant = nullptr;

  bool operator==(const Kernel&) const = default;
};

/// Every variant of every format.
std::vector<Kernel> all_kernels();

std::vector<std::string_view> format_names();
std::vector<std::string_view> variant_names();

/// These throw InputError.
const Format& find_format(std::string_view name);
const Format& find_format_with_parameter(std::string_view name);
Kernel find_variant(std::string_view name);

}  // namespace spbench
