#pragma once

#include <filesystem>
#include <string>

#include "data/collection/remote_tensor.hpp"
#include "spbench/observer.hpp"

namespace spbench {

struct FetchOptions {
  std::string folder;  ///< Empty takes $SPBENCH_DATA, else a folder in the cache.
  std::string mirror;  ///< Empty takes $SPBENCH_MIRROR, else the collection itself.
};

std::filesystem::path data_folder(const FetchOptions& options = {});

/// Throws ResourceError.
void make_data_folder(const std::filesystem::path& folder);

/// Where the tensor is, or would be.
std::filesystem::path fetched_path(const RemoteTensor& tensor, const FetchOptions& options = {});

/// Downloads it unless it is there. The file gets its name only once it has been read through.
/// Throws ResourceError.
std::filesystem::path fetch(const RemoteTensor& tensor, const FetchOptions& options,
                            Observer& observer);

}  // namespace spbench
