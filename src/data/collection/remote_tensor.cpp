#include "data/collection/remote_tensor.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "data/collection/catalogue.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

RemoteTensor from_frostt(const std::string& name) {
  const CatalogueEntry& tensor = find_in_catalogue(name);
  const std::string file = tensor.name + ".tns.gz";
  return {
      .name = tensor.name,
      .file = file,
      .url = tensor.url,
      .mirror_paths = {file},
      .citation =
          "if you publish on FROSTT's data, cite Smith, Choi, Li, Vuduc, Park, Liu and Karypis, "
          "\"FROSTT: The Formidable Repository of Open Sparse Tensors and Tools\", 2017, "
          "http://frostt.io, and the source that the tensor's page there names",
      .order = tensor.dims.empty() ? tensor.model.matmul.size() : tensor.dims.size(),
      .dims = tensor.dims,
      .nnz = tensor.nnz};
}

/// It becomes part of a path and of an address, so it must not be able to leave either.
bool is_plain_name(std::string_view name) {
  return !name.empty() && name.front() != '.' && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c == '+';
  });
}

RemoteTensor from_suitesparse(const std::string& name) {
  const std::size_t slash = name.find('/');
  if (slash == std::string::npos || !is_plain_name(name.substr(0, slash)) ||
      !is_plain_name(name.substr(slash + 1))) {
    throw InputError(excerpt(name) + " is not a group and a name, as in suitesparse:HB/west0067");
  }
  const std::string file = name + ".tar.gz";
  return {
      .name = name,
      .file = "suitesparse/" + file,
      .url = "https://sparse.tamu.edu/MM/" + file,
      .mirror_paths = {"MM/" + file, file},
      .citation =
          "if you publish on SuiteSparse's matrices, cite Davis and Hu, \"The University of "
          "Florida Sparse Matrix Collection\", ACM Transactions on Mathematical Software 38(1), "
          "2011, and the source that the matrix's notes name",
      .advice_if_missing =
          "; look up the group and the name, with their capitals, at https://sparse.tamu.edu",
      .order = 2};
}

}  // namespace

RemoteTensor find_remote_tensor(const std::string& name) {
  if (name.starts_with(suitesparse_prefix))
    return from_suitesparse(name.substr(suitesparse_prefix.size()));
  if (name.starts_with(frostt_prefix)) return from_frostt(name.substr(frostt_prefix.size()));
  if (name.find('/') != std::string::npos) return from_suitesparse(name);
  return from_frostt(name);
}

}  // namespace spbench
