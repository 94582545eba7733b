#pragma once

#include <span>
#include <vector>

#include "kernels/formats/format_array.hpp"

namespace spbench::levels {

/// One mode of a tensor. A dense level's arrays are empty.
struct Level {
  bool is_dense = false;
  Index size = 0;
  double positions = 0;  ///< A double since that of a hopeless plan can pass 2^64.
  FormatArray* offsets = nullptr;
  FormatArray* coordinates = nullptr;

  Index count() const { return static_cast<Index>(positions); }

  /// `parent` may be one past the last.
  Index first_child(Index parent) const {
    return is_dense ? parent * size : offsets->index(parent);
  }

  /// The position of the child with this coordinate, if there is one.
  std::optional<Index> find_child(Index parent, Index coordinate) const {
    if (is_dense) return parent * size + coordinate;
    const Range children{first_child(parent), first_child(parent + 1)};
    const Index child =
        first_where(children, [&](Index i) { return coordinates->index(i) >= coordinate; });
    if (child == children.end || coordinates->index(child) != coordinate) return std::nullopt;
    return child;
  }
};

/// Outermost first.
using Tree = std::vector<Level>;

}  // namespace spbench::levels
