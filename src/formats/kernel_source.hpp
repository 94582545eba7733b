#pragma once

#include <map>
#include <string>
#include <string_view>

#include "formats/format.hpp"

namespace spbench {

/// The symbol under which a compiled kernel exports its kernel::Phases.
inline constexpr const char* phases_symbol = "spbench_phases";

/// One self-contained translation unit: the kernel's headers, and a line that instantiates it.
std::string kernel_source(const KernelCode& code);

/// The text of each kernel header, by its include path. The build generates the definition.
const std::map<std::string_view, std::string_view>& embedded_headers();

}  // namespace spbench
