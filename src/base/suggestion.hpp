// Messages for a name that was mistyped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spbench {

/// "; did you mean slim?" if one of the names is a slip of the keys away, and otherwise nothing.
std::string did_you_mean(std::string_view given, const std::vector<std::string_view>& names);

/// "'f46' is not one of f64, f32; did you mean f64?"
std::string not_one_of(std::string_view given, const std::vector<std::string_view>& names);

}  // namespace spbench
