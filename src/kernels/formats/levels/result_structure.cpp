#include "kernels/formats/levels/result_structure.hpp"

#include "base/system/parallel.hpp"

namespace spbench::levels {
namespace {

/// Replaces each position by that of its child with the coordinate beside it.
void step_down(const Level& level, std::span<const Index> coordinates, std::span<Index> positions) {
  std::pair<Index, Index> last_search{nowhere, 0};
  Index found = nowhere;
  for (Index i = 0; i < positions.size(); ++i) {
    if (positions[i] == nowhere) continue;
    const std::pair search{positions[i], coordinates[i]};
    if (search != last_search)
      found = level.find_child(positions[i], coordinates[i]).value_or(nowhere);
    last_search = search;
    positions[i] = found;
  }
}

}  // namespace

ResultStructure::ResultStructure(std::span<const Level> row_levels, const Team& team)
    : tree_(row_levels.begin(), row_levels.end()) {
  const auto copy_of = [&](FormatArray* source) {
    FormatArray& copy = arrays_.emplace_back(static_cast<double>(source->count()), source->width());
    copy.allocate();
    team.run_shares(copy.count(),
                    [&](Range own) { copy.copy(source->at(own.begin), own.size(), own.begin); });
    return &copy;
  };
  for (Level& level : tree_) {
    level.offsets = copy_of(level.offsets);
    level.coordinates = copy_of(level.coordinates);
  }
}

RowMap ResultStructure::locate(const Axis& rows) const {
  RowMap row_map(rows.count, 0);
  parallel_ranges(rows.count, batch_size, [&](Range range) {
    Buffer<Index> coordinates;
    for (std::size_t level = 0; level < tree_.size(); ++level) {
      rows.read_coordinates(level, range, coordinates);
      step_down(tree_[level], coordinates, std::span(row_map).subspan(range.begin, range.size()));
    }
  });
  return row_map;
}

}  // namespace spbench::levels
