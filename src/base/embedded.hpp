#pragma once

#include <map>
#include <string_view>

namespace spbench {

/// The text of each file that the build put into the program, by its path in the source tree.
const std::map<std::string_view, std::string_view>& embedded_files();

inline std::string_view embedded_file(std::string_view path) { return embedded_files().at(path); }

}  // namespace spbench
