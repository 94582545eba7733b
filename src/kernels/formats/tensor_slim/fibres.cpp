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

using Masks = EntryWords::Masks;

template <class Width>
bool differ(const Index* a, const Index* b, const Index* masks, Width width) {
  Index difference = 0;
  for (Index i = 0; i < width; ++i) difference |= (a[i] ^ b[i]) & masks[i];
  return difference != 0;
}

/// For each mode, the bits of an index that are part of the layout's key.
std::vector<Index> key_bits(const CopyPlan& plan, std::size_t order) {
  std::vector<Index> bits(order);
  for (std::size_t mode = 0; mode < order; ++mode) {
    if (has_mode(plan.tiled_modes, mode)) bits[mode] = UINT64_MAX << plan.bits_in_tile(mode);
    if (has_mode(plan.fibre_modes, mode)) bits[mode] = UINT64_MAX;
  }
  return bits;
}

/// The bits in which the entries of twins agree.
Masks twin_masks(const EntryWords& sorted, const CopyPlan& plan, std::size_t order) {
  std::vector<Index> bits(order);
  bits[plan.output] = UINT64_MAX << plan.band_bits;
  for (std::size_t mode = 0; mode < order; ++mode) {
    if (!has_mode(plan.fibre_modes, mode)) bits[mode] = UINT64_MAX;
  }
  Masks masks = sorted.masks_of(bits);
  masks[sorted.value().word] |= sorted.value().mask << sorted.value().shift;
  return masks;
}

Buffer<Index> find_starts(EntryWords& sorted, const Masks& masks, const Team& team) {
  const auto parts = static_cast<Index>(team.size());
  std::vector<Range> found(parts);  // In the spare words.
  team.run([&](int thread) {
    const auto part = static_cast<Index>(thread);
    Range own = share(sorted.count(), part, parts);
    sorted.with_width([&](auto width) {
      const auto starts_run = [width, first = sorted.at(0), bits = masks.data()](Index entry) {
        return differ(first + (entry - 1) * width, first + entry * width, bits, width);
      };
      // A run belongs to the thread in whose share it starts, so no cut depends on the threads.
      for (Index* border : {&own.begin, &own.end}) {
        while (*border > 0 && *border < sorted.count() && !starts_run(*border)) ++*border;
      }
      if (own.size() == 0) return;
      // It has no branch, since the lengths of fibres cannot be predicted.
      Index* starts = sorted.spare();
      Index next = own.begin + 1;
      Index last = starts[own.begin] = own.begin;
      for (Index entry = next, end = own.end; entry < end; ++entry) {
        const auto is_start = static_cast<Index>(starts_run(entry)) |
                              static_cast<Index>(entry - last == longest_fibre);
        starts[next] = entry;
        next += is_start;
        last += (entry - last) & (0 - is_start);
      }
      found[part] = {own.begin, next};
    });
  });
  std::vector<Index> firsts{0};
  for (const Range piece : found) firsts.push_back(firsts.back() + piece.size());
  Buffer<Index> all(firsts.back() + 1);
  all.back() = sorted.count();
  team.run([&](int thread) {
    const auto part = static_cast<Index>(thread);
    std::copy_n(sorted.spare() + found[part].begin, found[part].size(), &all[firsts[part]]);
  });
  return all;
}

Index hash_of(const EntryWords& sorted, Range entries, const Masks& masks) {
  constexpr Index odd = 0x9e3779b97f4a7c15;
  return sorted.with_width([&](auto width) {
    Index hash = entries.size();
    for (const Index* entry = sorted.at(entries.begin); entry < sorted.at(entries.end);
         entry += width) {
      for (Index i = 0; i < width; ++i) hash = (std::rotl(hash, 23) ^ (entry[i] & masks[i])) * odd;
    }
    return scramble(hash);
  });
}

bool are_twins(const EntryWords& sorted, Range a, Range b, const Masks& masks) {
  return a.size() == b.size() && sorted.with_width([&](auto width) {
    for (Index i = 0; i < a.size(); ++i) {
      if (differ(sorted.at(a.begin + i), sorted.at(b.begin + i), masks.data(), width)) return false;
    }
    return true;
  });
}

struct HashedFibre {
  Index hash;
  Index fibre;
};

/// `candidates` ascend, and include every fibre that has one of their hashes.
void link_twins(const EntryWords& sorted, const Buffer<HashedFibre>& candidates, const Masks& masks,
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

Fibres::Fibres(EntryWords& sorted, const CopyPlan& plan, std::size_t order,
               const slim::Tuning& tuning, const Team& team)
    : starts(find_starts(sorted, sorted.masks_of(key_bits(plan, order)), team)),
      twins(count()),
      next_twin(count()) {
  team.run_shares(count(),
                  [&](Range own) { std::fill_n(twins.data() + own.begin, own.size(), 1); });
  // Twins may add up their rows before they multiply, which would hide that inf - inf is NaN.
  if (tuning.repeats == false || !sorted.has_only_finite_values()) return;
  const Index shortest_twin = tuning.repeats == true ? 1 : static_cast<Index>(tuning.shortest_twin);
  const Masks masks = twin_masks(sorted, plan, order);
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
