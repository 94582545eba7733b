#pragma once

#include <string>
#include <string_view>

#include "report/drawing.hpp"

namespace spbench::report {

/// Fit for the text and the quoted attributes of HTML and SVG.
std::string escape_xml(std::string_view text);

/// For use inside an HTML page. `title` is for screen readers.
std::string svg_element(const Drawing& drawing, const std::string& title);
std::string svg_file(const Drawing& drawing, const std::string& title);

}  // namespace spbench::report
