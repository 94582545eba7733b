#include "data/tensor/entry_block.hpp"

#include <algorithm>

#include "base/modern_cpu.hpp"

namespace spbench {
namespace {

// The loops here avoid branches, since where runs end is hard to predict.

/// For each entry after the first, sets `rises` to whether it sorts after the one before.
/// Coordinates are below 2^63, so the sign bit of a difference compares them.
bool is_ascending(const Entries& entries, Buffer<Index>& rises) {
  const Index count = entries.size();
  rises.assign(count, 0);
  for (std::size_t mode = entries.order(); mode-- > 0;) {
    const Index* coordinate = entries.coordinates[mode].data();
    for (Index i = 1; i < count; ++i) {
      const Index step = coordinate[i] - coordinate[i - 1];
      rises[i] = -step | (rises[i] & ~step);
    }
  }
  Index all_rise = ~Index{0};
  for (Index i = 1; i < count; ++i) all_rise &= rises[i];
  return all_rise >> 63 != 0;
}

void find_run_ends(const Entries& entries, std::size_t leading_modes, Buffer<Index>& ends) {
  const Index count = entries.size();
  ends.assign(count, 0);
  if (count == 0) return;
  for (std::size_t mode = 0; mode < leading_modes; ++mode) {
    const Index* coordinate = entries.coordinates[mode].data();
    for (Index i = 0; i + 1 < count; ++i) ends[i] |= coordinate[i] ^ coordinate[i + 1];
  }
  ends.back() = 1;
  Index runs = 0;
  for (Index i = 0; i < count; ++i) {
    const bool ends_here = ends[i] != 0;
    ends[runs] = i + 1;
    runs += ends_here ? 1 : 0;
  }
  ends.resize(runs);
}

}  // namespace

EntryBlock::EntryBlock(Entries& entries, std::size_t leading_modes)
    : values(entries.values), extras(entries.extras) {
  Buffer<Index> ends;
  at_full_speed([&] {
    ascending = is_ascending(entries, ends);
    find_run_ends(entries, leading_modes, ends);
  });
  const bool one_entry_a_run = ends.size() == entries.size();
  run_ends = one_entry_a_run ? PackedInts::consecutive(1, ends.size()) : PackedInts(ends);

  for (std::size_t mode = 0; mode < entries.order(); ++mode) {
    const std::span coordinates(entries.coordinates[mode]);
    if (mode >= leading_modes) {
      trailing.emplace_back(coordinates);
      continue;
    }
    if (!one_entry_a_run) {
      for (Index run = 0; run < ends.size(); ++run) coordinates[run] = coordinates[ends[run] - 1];
    }
    leading.emplace_back(coordinates.first(ends.size()));
  }
}

void EntryBlock::read_numbers(Numbers& numbers) const {
  numbers.values.resize(values.size());
  values.read(0, numbers.values);
  numbers.extras.resize(extras.size());
  extras.read(0, numbers.extras);
}

void EntryBlock::unpack(std::span<const std::size_t> modes, Entries& entries) const {
  entries.coordinates.resize(modes.size());
  read_numbers(entries);
  entries.resize(size());

  Buffer<Index> run_of_entry;
  if (run_ends.size() < size()) {
    Buffer<Index> ends(run_ends.size() - 1);
    run_ends.read(0, ends);
    run_of_entry.assign(size(), 0);
    for (const Index end : ends) run_of_entry[end] = 1;
    for (Index i = 1; i < size(); ++i) run_of_entry[i] += run_of_entry[i - 1];
  }
  for (std::size_t i = 0; i < modes.size(); ++i) {
    const PackedInts& packed = stored(modes[i]);
    const std::span coordinates(entries.coordinates[i]);
    packed.read(0, coordinates.first(packed.size()));
    if (packed.size() == size()) continue;
    for (Index entry = size(); entry-- > 0;) coordinates[entry] = coordinates[run_of_entry[entry]];
  }
}

std::vector<Index> EntryBlock::first_coordinates() const {
  std::vector<Index> coordinates;
  for (std::size_t mode = 0; mode < order(); ++mode) coordinates.push_back(stored(mode)[0]);
  return coordinates;
}

std::vector<Index> EntryBlock::last_coordinates() const {
  std::vector<Index> coordinates;
  for (std::size_t mode = 0; mode < order(); ++mode) {
    coordinates.push_back(stored(mode)[stored(mode).size() - 1]);
  }
  return coordinates;
}

}  // namespace spbench
