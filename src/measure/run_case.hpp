#pragma once

#include <functional>
#include <vector>

#include "measure/bench.hpp"
#include "measure/protocol.hpp"

namespace spbench {

/// Takes one case through the protocol, and hands the completed record, with those of any steps, to
/// `on_done` once the kernel has been released. What goes wrong with the case becomes its status
/// and reason.
void run_case(Bench& bench, const Case& which, Record record, Probing probing,
              const std::function<void(std::vector<Record>)>& on_done);

}  // namespace spbench
