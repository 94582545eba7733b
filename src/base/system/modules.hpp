// The optional parts of spbench, which it loads from lib/spbench.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace spbench {

/// Beside the program as built, beside it as installed, or where the library was to be installed.
std::optional<std::filesystem::path> find_module(const std::string& name);

}  // namespace spbench
