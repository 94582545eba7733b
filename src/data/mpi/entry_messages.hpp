// Entries on their way between processes.
#pragma once

#include "base/system/processes.hpp"
#include "data/io/write/write_tensor.hpp"

namespace spbench::mpi {

/// Appends the entries at those positions.
void put_entries(const Entries& entries, std::span<const Index> positions, Buffer<Index>& message);

/// Takes what one such call has put from the front of the message. `entries` must know its order.
void take_entries(std::span<const Index>& message, Entries& entries);

/// Hands the other processes' entries to `receive` on the first process, in order and a batch at a
/// time.
void collect_entries(const EntryView& own, const Processes& processes,
                     const std::function<void(const EntryView&)>& receive);

}  // namespace spbench::mpi
