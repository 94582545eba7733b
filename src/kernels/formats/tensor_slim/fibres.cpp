#include "kernels/formats/tensor_slim/fibres.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "base/hash.hpp"

namespace spbench::tensor_slim {
namespace {

/// So that no set is too large a piece of work for one thread.
constexpr Index most_twins = 256;

using Masks = std::vector<CooEntries::Id>;

bool differ(const CooEntries& entries, Index a, Index b, const Masks& masks) {
  CooEntries::Id difference = 0;
  for (std::size_t mode = 0; mode < masks.size(); ++mode)
    difference |= (entries.ids_of(a)[mode] ^ entries.ids_of(b)[mode]) & masks[mode];
  return difference != 0;
}

/// For each mode, the bits of an index that are part of the layout's key.
Masks key_masks(const CopyPlan& plan, std::size_t order) {
  Masks masks(order);
  for (std::size_t mode = 0; mode < order; ++mode) {
    if (has_mode(plan.tiled_modes, mode)) masks[mode] = UINT32_MAX << plan.bits_in_tile(mode);
    if (has_mode(plan.fibre_modes, mode)) masks[mode] = UINT32_MAX;
  }
  return masks;
}

/// The bits in which the entries of twins agree.
Masks twin_masks(const CopyPlan& plan, std::size_t order) {
  Masks masks(order);
  masks[plan.output] = UINT32_MAX << plan.band_bits;
  for (std::size_t mode = 0; mode < order; ++mode) {
    if (!has_mode(plan.fibre_modes, mode)) masks[mode] = UINT32_MAX;
  }
  return masks;
}

Buffer<Index> find_starts(const CooEntries& sorted, const Masks& masks, const Team& team) {
  std::vector<Buffer<Index>> pieces(static_cast<Index>(team.size()));
  team.run([&](int thread) {
    const auto part = static_cast<Index>(thread);
    Range own = share(sorted.nnz(), part, pieces.size());
    // A run belongs to the thread in whose share it starts, so no cut depends on the threads.
    for (Index* border : {&own.begin, &own.end}) {
      while (*border > 0 && *border < sorted.nnz() && !differ(sorted, *border - 1, *border, masks))
        ++*border;
    }
    Buffer<Index> starts;
    for (Index entry = own.begin; entry < own.end; ++entry) {
      if (starts.empty() || entry - starts.back() == longest_fibre ||
          differ(sorted, entry - 1, entry, masks))
        starts.push_back(entry);
    }
    pieces[part] = std::move(starts);
  });
  Buffer<Index> all;
  for (const Buffer<Index>& piece : pieces) all.insert(all.end(), piece.begin(), piece.end());
  all.push_back(sorted.nnz());
  return all;
}

Index hash_of(const CooEntries& sorted, Range entries, const Masks& masks) {
  constexpr Index odd = 0x9e3779b97f4a7c15;
  Index hash = 0;
  for (Index entry = entries.begin; entry < entries.end; ++entry) {
    auto word = std::bit_cast<Index>(sorted.values[entry]);
    for (std::size_t mode = 0; mode < masks.size(); ++mode)
      word = word * odd + (sorted.ids_of(entry)[mode] & masks[mode]);
    hash = std::rotl(hash, 7) + scramble(word);
  }
  return scramble(hash);
}

bool are_twins(const CooEntries& sorted, Range a, Range b, const Masks& masks) {
  if (a.size() != b.size()) return false;
  for (Index i = 0; i < a.size(); ++i) {
    // Twins may add up their rows before they multiply, which would hide that inf - inf is NaN.
    if (differ(sorted, a.begin + i, b.begin + i, masks) ||
        !std::isfinite(sorted.values[a.begin + i]) ||
        std::bit_cast<Index>(sorted.values[a.begin + i]) !=
            std::bit_cast<Index>(sorted.values[b.begin + i]))
      return false;
  }
  return true;
}

struct HashedFibre {
  Index hash;
  Index fibre;
};

/// `candidates` ascend, and include every fibre that has one of their hashes.
void link_twins(const CooEntries& sorted, const Buffer<HashedFibre>& candidates, const Masks& masks,
                Fibres& fibres) {
  Buffer<HashedFibre> firsts(std::bit_ceil(2 * candidates.size()), {0, nowhere});
  for (const auto [hash, fibre] : candidates) {
    Index slot = hash & (firsts.size() - 1);
    while (firsts[slot].fibre != nowhere && firsts[slot].hash != hash)
      slot = (slot + 1) & (firsts.size() - 1);
    const Index first = firsts[slot].fibre;
    if (first == nowhere || fibres.twins[first] == most_twins ||
        !are_twins(sorted, fibres.entries_of(first), fibres.entries_of(fibre), masks)) {
      firsts[slot] = {hash, fibre};
      continue;
    }
    if (fibres.twins[first]++ > 1) fibres.next_twin[fibre] = fibres.next_twin[first];
    fibres.next_twin[first] = fibre;
    fibres.twins[fibre] = 0;
  }
}

}  // namespace

Fibres::Fibres(const CooEntries& sorted, const CopyPlan& plan, const slim::Tuning& tuning,
               const Team& team)
    : starts(find_starts(sorted, key_masks(plan, sorted.order), team)),
      twins(count(), 1),
      next_twin(count()) {
  if (tuning.repeats == false) return;
  const Index shortest_twin = tuning.repeats == true ? 1 : static_cast<Index>(tuning.shortest_twin);
  const Masks masks = twin_masks(plan, sorted.order);
  const auto parts = static_cast<Index>(team.size());
  // Each thread hashes its own fibres, and sends each to the thread that its hash selects.
  std::vector<std::vector<Buffer<HashedFibre>>> sent(parts,
                                                     std::vector<Buffer<HashedFibre>>(parts));
  team.run([&](int thread) {
    const Range own = share(count(), static_cast<Index>(thread), parts);
    for (Index fibre = own.begin; fibre < own.end; ++fibre) {
      if (entries_of(fibre).size() < shortest_twin) continue;
      const Index hash = hash_of(sorted, entries_of(fibre), masks);
      sent[static_cast<Index>(thread)][(hash >> 48) % parts].push_back({hash, fibre});
    }
  });
  team.run([&](int thread) {
    Buffer<HashedFibre> candidates;
    for (const auto& of_sender : sent) {
      const Buffer<HashedFibre>& received = of_sender[static_cast<Index>(thread)];
      candidates.insert(candidates.end(), received.begin(), received.end());
    }
    link_twins(sorted, candidates, masks, *this);
  });
}

}  // namespace spbench::tensor_slim
