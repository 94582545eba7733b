#pragma once

#include <string>

#include "report/document.hpp"

namespace spbench::report {

/// The tables for a paper, with booktabs. The file compiles by itself, and also through \input.
std::string as_latex(const Document& document);

/// A float with its caption for each figure, whose PDF the paper finds in `folder`.
/// That must have no character that is special to LaTeX.
std::string figures_as_latex(const std::vector<const Figure*>& figures, const std::string& folder);

}  // namespace spbench::report
