#pragma once

namespace spbench {

/// The life of a worker process: it takes jobs from the supervisor at the other end of the channel,
/// until there are no more. From its start, its standard output goes to standard error.
void serve_supervisor(int channel_descriptor);

/// Sends whatever a kernel prints to standard error, so that it cannot mix with the records.
void divert_standard_output();

}  // namespace spbench
