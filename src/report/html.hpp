#pragma once

#include <string>

#include "report/document.hpp"

namespace spbench::report {

/// One page that needs no other file.
std::string as_html(const Document& document);

}  // namespace spbench::report
