#pragma once

#include <functional>
#include <string>

#include "data/io/bytes/archive_source.hpp"
#include "data/io/loaded_tensor.hpp"

namespace spbench {

/// Reads the archive's current member, given its path.
using MemberReader = std::function<LoadedTensor(const std::string&)>;

/// Reads the one tensor in an archive, or of several the one named like the archive or, failing
/// that, like its own folder.
LoadedTensor read_archived_tensor(ArchiveSource& archive, const std::string& archive_path,
                                  const MemberReader& read_member);

}  // namespace spbench
