#pragma once

#include "jit/compiler.hpp"
#include "spbench/observer.hpp"

namespace spbench {

Environment describe_environment(const Compiler& compiler);

}  // namespace spbench
