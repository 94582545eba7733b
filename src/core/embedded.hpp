#pragma once

#include <string_view>

namespace spbench {

/// The text of a file that the build put into the program, by its path in the source tree.
std::string_view embedded_file(std::string_view path);

}  // namespace spbench
