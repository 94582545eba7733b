// Entries on their way between ranks.
#pragma once

#include "io/write_tensor.hpp"
#include "system/ranks.hpp"

namespace spbench::mpi {

/// Appends the entries at those positions.
void put_entries(const Entries& entries, std::span<const Index> positions, Buffer<Index>& message);

/// Takes what one such call has put from the front of the message. `entries` must know its order.
void take_entries(std::span<const Index>& message, Entries& entries);

/// Hands the other ranks' entries to `receive` on the first rank, in order and a batch at a time.
void collect_entries(const EntryView& own, const Ranks& ranks,
                     const std::function<void(const EntryView&)>& receive);

}  // namespace spbench::mpi
