#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "report/document.hpp"

namespace spbench::report {

/// It shows the figures only if their SVG files are in a folder, whose path starts from the report.
std::string as_markdown(const Document& document,
                        const std::optional<std::filesystem::path>& figure_folder);

}  // namespace spbench::report
