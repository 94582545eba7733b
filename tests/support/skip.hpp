#pragma once

#include <string>

namespace spbench::test {

/// Returns `is_there`. If it is false, the test should return, and ctest shows it as skipped. It
/// fails instead if $SPBENCH_TEST_PARTS, a list with commas, requires that part.
bool has_part(const std::string& part, bool is_there);

}  // namespace spbench::test
