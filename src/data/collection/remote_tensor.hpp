// The collections that spbench downloads from: FROSTT and the SuiteSparse Matrix Collection.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/index.hpp"

namespace spbench {

inline constexpr std::string_view frostt_prefix = "frostt:";
inline constexpr std::string_view suitesparse_prefix = "suitesparse:";

struct RemoteTensor {
  std::string name;
  std::string file;  ///< Its path within the data folder.
  std::string url;
  std::vector<std::string> mirror_paths;  ///< Where a mirror may have it, in the order of trying.
  std::string_view citation;
  std::string_view advice_if_missing{};
  std::size_t order = 0;
  std::vector<Index> dims{};  ///< Empty if they are not known.
  Index nnz = 0;              ///< 0 if it is not known.
};

/// Takes "nips", "frostt:nips" or "suitesparse:HB/west0067". Throws InputError.
RemoteTensor find_remote_tensor(const std::string& name);

}  // namespace spbench
