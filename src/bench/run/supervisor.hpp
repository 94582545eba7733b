#pragma once

#include "spbench/run.hpp"

namespace spbench {

/// As `run_batch`, but a worker process loads the tensors and runs the cases. If it dies or passes
/// the timeout, that case fails and a new worker goes on with the next. The calling program must
/// answer `worker_command` with `serve_supervisor`. It cannot be used under MPI.
void run_supervised(const Batch& batch, Observer& observer);

}  // namespace spbench
