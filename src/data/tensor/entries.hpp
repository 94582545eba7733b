#pragma once

#include <algorithm>
#include <vector>

#include "data/tensor/numbers.hpp"

namespace spbench {

inline constexpr std::size_t max_order = 32;

/// A batch of entries in plain arrays: what the stages hand to each other.
struct Entries : Numbers {
  std::vector<Buffer<Index>> coordinates;  ///< One array a mode.

  explicit Entries(std::size_t order = 0) : coordinates(order) {}

  std::size_t order() const { return coordinates.size(); }

  void resize(Index count) {
    for (auto& mode : coordinates) mode.resize(count);
    Numbers::resize(count);
  }

  bool same_coordinates(Index a, Index b) const {
    // Sorted neighbours mostly differ in the last mode.
    return std::all_of(coordinates.rbegin(), coordinates.rend(),
                       [=](const auto& mode) { return mode[a] == mode[b]; });
  }
};

}  // namespace spbench
