#pragma once

#include <filesystem>
#include <string>

#include "io/catalogue.hpp"
#include "spbench/observer.hpp"

namespace spbench {

inline constexpr const char* frostt_citation =
    "if you publish on FROSTT's data, cite Smith, Choi, Li, Vuduc, Park, Liu and Karypis, "
    "\"FROSTT: "
    "The Formidable Repository of Open Sparse Tensors and Tools\", 2017, http://frostt.io, and the "
    "source that the tensor's page there names";

struct FetchOptions {
  std::string folder;  ///< Empty takes $SPBENCH_DATA, else a folder in the cache.
  std::string mirror;  ///< Serves NAME.tns.gz. Empty takes $SPBENCH_MIRROR, else FROSTT itself.
};

std::filesystem::path data_folder(const FetchOptions& options = {});

/// Throws ResourceError.
void make_data_folder(const std::filesystem::path& folder);

/// Where the tensor is, or would be.
std::filesystem::path fetched_path(const CatalogueEntry& tensor, const FetchOptions& options = {});

/// Downloads it unless it is there. The file gets its name only once it has been read through.
/// Throws ResourceError.
std::filesystem::path fetch(const CatalogueEntry& tensor, const FetchOptions& options,
                            Observer& observer);

}  // namespace spbench
