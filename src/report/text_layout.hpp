// The width of a chart's text, which has to be estimated, since the reader's font is not known.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spbench::report {

/// A user's text, with control characters spelt out and anything that is not UTF-8 replaced.
std::string displayable(std::string_view text);

/// In a Drawing's units. It errs on the wide side for Helvetica and Arial.
double text_width(std::string_view text);

/// Lines that fit the width. It breaks after a blank or a separator where it can, and drops
/// nothing.
std::vector<std::string> wrap_text(std::string_view text, double width);

}  // namespace spbench::report
