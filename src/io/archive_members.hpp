#pragma once

#include <functional>
#include <string>

#include "io/archive_source.hpp"
#include "io/loaded_tensor.hpp"

namespace spbench {

/// Reads the one tensor in an archive, or of several the one named like the archive or, failing
/// that, like its own folder. `read_member` reads the current member, given its path.
LoadedTensor read_archived_tensor(
    ArchiveSource& archive, const std::string& archive_path,
    const std::function<LoadedTensor(const std::string&)>& read_member);

}  // namespace spbench
