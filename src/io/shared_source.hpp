#pragma once

#include "io/file_source.hpp"
#include "system/ranks.hpp"

namespace spbench {

/// The same bytes on every rank. Each opens a plain file itself. Anything else is read by the first
/// and broadcast as it comes, so all must then read alike. Throws InputError.
std::unique_ptr<ByteSource> open_for_ranks(const std::string& path, const Ranks& ranks,
                                           ProgressCallback on_progress);

}  // namespace spbench
