// The files of `report --figures`.
#pragma once

#include <filesystem>
#include <vector>

#include "report/document.hpp"

namespace spbench::report {

/// Gives each figure a name of its own that is safe for a file and for LaTeX, such as
/// spmv-f64-speed-up, and returns them all.
std::vector<const Figure*> name_figures(Document& document);

/// Writes NAME.svg and NAME.pdf for each. If this build cannot draw PDF, it
/// throws ResourceError once the SVG files are written.
void write_figures(const std::vector<const Figure*>& figures, const std::filesystem::path& folder);

}  // namespace spbench::report
