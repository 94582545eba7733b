// FROSTT's tensors, from data/frostt.json.
#pragma once

#include <string>
#include <vector>

#include "base/index.hpp"

namespace spbench {

/// What is not known is 0 or empty.
struct CatalogueEntry {
  /// What a synthetic model of the tensor assumes.
  struct Model {
    double row_length = 0;  ///< The mean, with the last mode as the column.
    double row_tail = 0;    ///< The exponent of a power law that the lengths follow, if they do.
    std::string nnz_of;     ///< A tensor of the same events, if the count is not listed.
    std::vector<Index> matmul;  ///< M, K and N of a matrix product. Its name has M, N and K.
  };

  std::string name;
  std::vector<Index> dims;
  Index nnz = 0;
  std::string values;  ///< "binary", "counts", "totals" or "logarithms".
  std::string url;
  Model model;
};

const std::vector<CatalogueEntry>& catalogue();

/// The one whose name starts so, or else contains it, whatever its dashes. Of two forms of the same
/// events, that is the one whose count is listed. Throws InputError, with the names.
const CatalogueEntry& find_in_catalogue(const std::string& name);

}  // namespace spbench
