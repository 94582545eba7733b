#include "data/generate/fills.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "data/generate/random_tree.hpp"
#include "data/generate/values.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

using namespace generate;

/// Rounded up, so that no mode is left empty.
Index permille_of(Index size, Index permille) {
  return size / 1000 * permille + divide_up(size % 1000 * permille, 1000);
}

/// Each node of a mode has as many children as `taken` says for the next.
template <class Number>
TreeShape even_tree(const std::vector<Index>& sizes, const std::vector<Number>& taken,
                    Index count) {
  TreeShape shape{sizes, count, std::vector<double>(sizes.size(), 1)};
  for (std::size_t mode = sizes.size() - 1; mode-- > 0;) {
    shape.entries_a_node[mode] =
        shape.entries_a_node[mode + 1] * static_cast<double>(taken[mode + 1]);
  }
  return shape;
}

TreeShape tree_taking(const std::vector<Index>& sizes, const std::vector<Index>& taken) {
  return even_tree(sizes, taken, saturating_product(taken));
}

TreeShape sparse_tree(const std::vector<Index>& sizes, Index permille, std::optional<Index> count) {
  if (!count) {
    std::vector<Index> taken = sizes;
    for (Index& size : taken) size = permille_of(size, permille);
    return tree_taking(sizes, taken);
  }
  // The one fraction of every mode that gives this count.
  double log_fraction = std::log(static_cast<double>(*count));
  for (const Index size : sizes) log_fraction -= std::log(static_cast<double>(size));
  const double fraction = std::exp(log_fraction / static_cast<double>(sizes.size()));
  std::vector<double> taken;
  for (const Index size : sizes)
    taken.push_back(std::max(1.0, std::round(fraction * static_cast<double>(size))));
  return even_tree(sizes, taken, *count);
}

EntryView filled_matrix(const std::vector<Index>& sizes, TensorFill fill, Index seed) {
  constexpr Index full_permille = 10;
  if (fill == TensorFill::mesh || fill == TensorFill::blocks) {
    if (sizes[0] != sizes[1]) {
      throw InputError(fmt::format("--fill {} is symmetric, so it needs a square matrix, not {}",
                                   name_of(fill), shape_text(sizes)));
    }
    return with_values(banded_pattern(sizes[0], fill == TensorFill::blocks ? 4 : 1),
                       ValueKind::symmetric, seed);
  }
  std::vector<Index> taken = sizes;
  Index& thinned = taken[fill == TensorFill::rows ? 0 : 1];
  thinned = permille_of(thinned, full_permille);
  TreeShape shape = tree_taking(sizes, taken);
  shape.repeats_slices = true;
  return with_values(random_tree(shape, seed), ValueKind::random, seed);
}

}  // namespace

EntryView filled_tensor(const std::vector<Index>& sizes, TensorFill fill,
                        std::optional<Index> count, Index seed) {
  if (sizes.empty() || sizes.size() > max_order || std::ranges::count(sizes, 0) > 0) {
    throw InputError(fmt::format("--dims takes 1 to {} sizes, each 1 or more", max_order));
  }
  if (count == 0U) throw InputError("--nnz must be 1 or more");
  switch (fill) {
    case TensorFill::ones:
    case TensorFill::dense:
    case TensorFill::shuffled: {
      Pattern pattern = count ? random_tree({sizes, *count}, seed) : full_pattern(sizes);
      if (fill == TensorFill::shuffled) pattern = shuffled(pattern, seed);
      return with_values(pattern, fill == TensorFill::ones ? ValueKind::ones : ValueKind::random,
                         seed);
    }
    case TensorFill::sparse:
    case TensorFill::hypersparse: {
      const Index permille = fill == TensorFill::sparse ? sparse_permille : hypersparse_permille;
      return with_values(random_tree(sparse_tree(sizes, permille, count), seed), ValueKind::random,
                         seed);
    }
    default:
      if (sizes.size() != 2) {
        throw InputError(
            fmt::format("--fill {} is for a matrix, so --dims takes 2 sizes", name_of(fill)));
      }
      if (count) {
        throw InputError(fmt::format("--fill {} fixes the number of entries, so it takes no --nnz",
                                     name_of(fill)));
      }
      return filled_matrix(sizes, fill, seed);
  }
}

}  // namespace spbench
