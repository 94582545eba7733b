// What CMake found when this spbench was built.
#pragma once

#include <string_view>

namespace spbench {

/// A text is empty if its part was not found.
struct BuildFacts {
  std::string_view version;
  std::string_view install_prefix;
  std::string_view module_folder;  ///< Under a prefix.
  std::string_view isal_version;
  std::string_view fast_float_version;
  std::string_view eigen_folder;
  std::string_view eigen_version;
  std::string_view cuda_folder;
};

/// Defined in a generated file, so that finding one more library recompiles next to nothing.
extern const BuildFacts build_facts;

/// Twelve digits of git's hash, then "+" and a hash of any uncommitted changes. Empty if unknown.
extern const std::string_view build_commit;

}  // namespace spbench
