// What a record says of how its kernel was built.
#pragma once

#include <optional>
#include <string>

#include "spbench/record.hpp"

namespace spbench {

/// The flags that the user added, which may be none. Records of release 0.1 have only a hash of
/// them, which gives "flags 9f3a01c2". Empty if the kernel was built beforehand, or they are
/// unknown.
std::optional<std::string> compiler_flags_of(const Record& record);

/// The hashes of a plugin's source and flags, or "" for another kernel.
std::string plugin_build_of(const Record& record);

}  // namespace spbench
