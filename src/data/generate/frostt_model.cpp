#include "data/generate/frostt_model.hpp"

#include <algorithm>
#include <cmath>

#include "data/generate/random_tree.hpp"
#include "data/generate/values.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

using generate::ValueKind;

ValueKind value_kind(const CatalogueEntry& tensor) {
  if (tensor.values == "binary") return ValueKind::ones;
  if (tensor.values == "totals") return ValueKind::totals;
  return tensor.values == "logarithms" ? ValueKind::logarithms : ValueKind::counts;
}

/// From a slice down to a row, or to an entry where the rows are not known, by a constant factor.
std::vector<double> entries_a_node(const CatalogueEntry& tensor) {
  const std::size_t order = tensor.dims.size();
  const double slice =
      static_cast<double>(modelled_count(tensor)) / static_cast<double>(tensor.dims.front());
  const bool knows_rows = tensor.model.row_length > 0;
  const double bottom = knows_rows ? tensor.model.row_length : 1;
  const auto steps = static_cast<double>(knows_rows ? order - 2 : order - 1);
  std::vector<double> means(order, 1);
  for (std::size_t mode = 0; mode + 1 < order; ++mode) {
    means[mode] = slice * std::pow(bottom / slice, static_cast<double>(mode) / steps);
  }
  return means;
}

}  // namespace

Index modelled_count(const CatalogueEntry& tensor) {
  return tensor.nnz > 0 ? tensor.nnz : find_in_catalogue(tensor.model.nnz_of).nnz;
}

Index scaled_count(const CatalogueEntry& tensor, double scale) {
  const double scaled = std::round(scale * static_cast<double>(modelled_count(tensor)));
  if (!(scale > 0 && scaled < 0x1p63))
    throw InputError("the scale must be above 0, and give under 2^63 entries");
  return static_cast<Index>(std::max(scaled, 1.0));
}

EntryView model_of(const CatalogueEntry& tensor, Index count, Index seed) {
  if (const auto& sides = tensor.model.matmul; !sides.empty()) {
    if (count != tensor.nnz)
      throw InputError(tensor.name +
                       " is generated exactly and not modelled, so its size cannot change with "
                       "--scale or --nnz");
    return with_values(generate::matmul_pattern(sides[0], sides[1], sides[2]), ValueKind::ones,
                       seed);
  }
  if (count == 0) throw InputError("the model must have 1 entry or more");
  const generate::TreeShape shape{tensor.dims, count, entries_a_node(tensor), true};
  const CatalogueEntry::Model& model = tensor.model;
  if (model.row_tail == 0) return with_values(random_tree(shape, seed), value_kind(tensor), seed);
  const auto rows = static_cast<Index>(static_cast<double>(count) / model.row_length);
  return with_values(random_tree_with_long_rows(shape, rows, model.row_tail, seed),
                     value_kind(tensor), seed);
}

// A model has its tensor's exact shape and ends in the far corner, which real data leaves empty.
bool is_frostt_model(const RawTensor& tensor, Index entry_count) {
  const auto real = std::ranges::find(catalogue(), tensor.sizes, &CatalogueEntry::dims);
  if (real == catalogue().end() || !real->model.matmul.empty()) return false;
  // But real slices that are square may have a full diagonal.
  if (entry_count == real->nnz && real->dims.back() == real->dims.rbegin()[1]) return false;
  std::vector<Index> corner = tensor.sizes;
  for (Index& index : corner) --index;
  return std::ranges::count(tensor.blocks, corner, &EntryBlock::last_coordinates) > 0;
}

}  // namespace spbench
