#pragma once

#include <sys/types.h>

namespace spbench {

/// Kills a process and all that it has started, such as a compiler's driver and its passes. A
/// process group would do that too, but would keep the terminal's Ctrl-C and input from them.
void kill_process_tree(pid_t root);

}  // namespace spbench
