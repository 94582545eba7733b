#pragma once

#include <set>

#include "base/system/topology.hpp"
#include "kernels/jit/compiler.hpp"
#include "spbench/observer.hpp"

namespace spbench {

Environment describe_environment(const Compiler& compiler);

/// Says what about the machine may bend the times of teams of these sizes. There must be one.
void remark_on_cores(const Topology& topology, const std::set<int>& teams, Binding binding,
                     Observer& observer);

}  // namespace spbench
