#pragma once

#include "base/system/processes.hpp"
#include "data/io/bytes/file_source.hpp"

namespace spbench {

/// The same bytes on every process. Each opens a plain file itself. Anything else is read by the
/// first and broadcast as it comes, so all must then read alike. Throws InputError.
std::unique_ptr<ByteSource> open_for_ranks(const std::string& path, const Processes& processes,
                                           ProgressCallback on_progress);

}  // namespace spbench
