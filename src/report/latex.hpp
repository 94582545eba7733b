#pragma once

#include <string>

#include "report/document.hpp"

namespace spbench::report {

/// The tables for a paper, with booktabs. The file compiles by itself, and also through \input.
std::string as_latex(const Document& document);

}  // namespace spbench::report
