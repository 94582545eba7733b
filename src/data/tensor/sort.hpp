#pragma once

#include <functional>
#include <vector>

#include "data/tensor/entries.hpp"

namespace spbench {

/// Entries that are read a batch at a time. Both functions are called from several threads.
struct SortInput {
  std::vector<Index> largest;      ///< For each mode, a bound on its coordinates.
  std::vector<Index> batch_sizes;  ///< None is 0.
  std::function<void(Index batch, Entries&)> read;
  std::function<void(Index batch)> release = [](Index) {};  ///< After a batch's last reading.
};

/// An input of `count` entries, which `read` supplies for any range into arrays of the right size.
SortInput input_in_ranges(std::vector<Index> largest, Index count,
                          std::function<void(Range, Entries&)> read);

/// The number of buckets into which `sort_entries` cuts this input.
Index bucket_count(const SortInput& input);

/// A stable parallel sort by coordinates. Hands each bucket that has entries to `consume`, from
/// several threads. Buckets are numbered in sorted order, and equal coordinates share a bucket.
void sort_entries(const SortInput& input,
                  const std::function<void(Index bucket, Entries&)>& consume);

}  // namespace spbench
