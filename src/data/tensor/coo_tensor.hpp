// A tensor that keeps its modes, which is what MTTKRP's formats are packed from.
#pragma once

#include <cstdint>
#include <vector>

#include "base/system/team.hpp"
#include "data/tensor/matrix.hpp"

namespace spbench {

/// Real entries, each with a stored index in every mode.
struct CooEntries {
  using Id = std::uint32_t;

  std::size_t order = 0;
  Buffer<Id> ids{};  ///< Entry after entry, so that one cache line holds all of an entry's.
  Buffer<double> values{};

  Index nnz() const { return values.size(); }
  const Id* ids_of(Index entry) const { return ids.data() + entry * order; }
  Index id(Index entry, std::size_t mode) const { return ids[entry * order + mode]; }
};

/// Modes whose MTTKRPs come from one walk over the entries.
using ModeGroup = std::vector<std::size_t>;
/// More modes would have nearly as many tuples as the tensor has entries.
inline constexpr std::size_t largest_group = 3;

struct CooTensor : CooEntries {
  CooTensor() = default;
  /// The entries keep the matrix's order. Each mode is compacted by itself, by the rule for a
  /// matrix's side. Throws Unsupported if a mode keeps 2^32 indices or more.
  CooTensor(const Matrix& matrix, Compaction compaction, const Team& team);

  /// The indices that a mode stores, which are the rows of its factor.
  Index size(std::size_t mode) const { return modes[mode].count; }
  /// The bits that hold any index of a mode.
  unsigned bits(std::size_t mode) const {
    return static_cast<unsigned>(bits_to_hold(std::max<Index>(size(mode), 1) - 1));
  }
  /// 0, 1, 2 and so on.
  std::vector<std::size_t> all_modes() const;
  std::vector<std::size_t> modes_shortest_first() const;

  /// For each index of a mode, how many entries have it, or how many of about one in `step`.
  Buffer<Index> slice_sizes(std::size_t mode, Index step = 1) const;

  std::vector<Axis> modes;
  std::vector<Index> used_slices;  ///< For each mode, how many of its indices have an entry.
};

}  // namespace spbench
