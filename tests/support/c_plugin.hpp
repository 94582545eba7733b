// A plugin that a test can give any fault.
#pragma once

#include <string>

#include "support/sandbox.hpp"

namespace spbench::test {

/// Writes a whole SpMV plugin in C. `macro` redefines PREPARE, COMPUTE, RELEASE or VERSION, as in
/// "COMPUTE abort()".
void write_c_plugin(const Sandbox& box, const std::string& name, const std::string& macro);

/// Runs it as `mine` on t.tns, after `rows`.
Outcome run_c_plugin(const Sandbox& box, const std::string& macro,
                     const std::string& arguments = "--emit json");

/// "rows ok, mine failed: why"
std::string outcomes_in(const std::string& json);

}  // namespace spbench::test
