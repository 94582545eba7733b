// Messages name an option, and count modes, as the one who reads them does.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace spbench {

enum class Caller { command_line, cpp, python };

/// Whose work this thread is doing. Parallel loops hand it on to their threads.
Caller& own_caller();

/// Of an option's flag without its dashes, as "--dims" or "shape".
std::string option_name(std::string_view flag);

/// The option with a value, as "--compact never" or `compact="never"`.
std::string option_text(std::string_view flag, std::string_view value);

/// Advice on an option that the library lacks, so its callers get nothing.
std::string for_command_line(std::string advice);

/// The command line counts modes from 1, and the library from 0.
std::size_t mode_label(std::size_t mode);

}  // namespace spbench
