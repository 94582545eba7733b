#pragma once

#include <functional>
#include <vector>

#include "bench/measure/bench.hpp"
#include "bench/measure/protocol.hpp"

namespace spbench {

/// Throws Unsupported if the case cannot run on this machine, whatever the matrix.
void refuse_if_unfit(const Case& which, const Compiler& compiler);

/// Takes one case through the protocol, and hands the completed record, with those of any steps, to
/// `on_done` once the kernel has been released. What goes wrong with the case becomes its status
/// and reason.
void run_case(Bench& bench, const Case& which, Record record, Probing probing,
              const std::function<void(std::vector<Record>)>& on_done);

}  // namespace spbench
