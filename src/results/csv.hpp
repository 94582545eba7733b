#pragma once

#include <string>

namespace spbench {

/// RFC 4180, with text that a spreadsheet would run as a formula behind an apostrophe.
std::string csv_cell(const std::string& text);

/// Takes that apostrophe off again.
std::string csv_text(const std::string& cell);

}  // namespace spbench
