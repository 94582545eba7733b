#include "data/tensor/coo_sort.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>

namespace spbench {

namespace {

// Where the key's earlier fields agree, a mode's higher bits do too, so they may be compared along.
bool ascend_by(const CooEntries& entries, std::span<const KeyField> fields, const Team& team) {
  constexpr Index batch_entries = 256;
  std::atomic<bool> ascend = true;
  team.run_shares(std::max<Index>(entries.nnz(), 1) - 1, [&](Range own) {
    for (Index first = own.begin; first < own.end && ascend; first += batch_entries) {
      const Index count = std::min(batch_entries, own.end - first);
      std::array<std::uint8_t, batch_entries> falls{};
      for (std::size_t field = fields.size(); field-- > 0;) {
        const CooEntries::Id* ids = entries.ids_of(first) + fields[field].mode;
        const unsigned shift = fields[field].lowest_bit;
        for (Index i = 0, order = entries.order; i < count; ++i) {
          const Index before = Index{ids[i * order]} >> shift;
          const Index after = Index{ids[(i + 1) * order]} >> shift;
          falls[i] = after < before + falls[i] ? 1 : 0;
        }
      }
      if (std::memchr(falls.data(), 1, count) != nullptr) ascend = false;
    }
  });
  return ascend;
}

}  // namespace

EntryKey without_sorted_end(EntryKey key, const CooEntries& entries, const Team& team) {
  std::size_t needed = 0;
  while (needed < key.size() && !ascend_by(entries, std::span(key).subspan(needed), team)) ++needed;
  key.resize(needed);
  return key;
}

EntryKey lexicographic_key(const CooTensor& tensor, std::span<const std::size_t> modes) {
  EntryKey key;
  for (const std::size_t mode : modes) key.push_back({mode, 0, tensor.bits(mode)});
  return key;
}

EntryKey interleaved_key(const CooTensor& tensor, unsigned lowest_bit) {
  const std::vector<std::size_t> modes = tensor.modes_shortest_first();
  EntryKey key;
  for (unsigned bit = lowest_bit; bit < tensor.bits(modes.back()); ++bit) {
    for (const std::size_t mode : modes) {
      if (bit < tensor.bits(mode)) key.push_back({mode, bit, 1});
    }
  }
  std::ranges::reverse(key);
  return key;
}

EntrySorter::EntrySorter(const CooEntries& source, const Team& team)
    : source_(source),
      team_(team),
      position_bits_(static_cast<unsigned>(bits_to_hold(source.nnz()))),
      words_(source.nnz()),
      sorted_{source.order, Buffer<CooEntries::Id>(source.ids.size()),
              Buffer<double>(source.nnz())} {}

/// Calls `body(i, position)` on the team, after fetching the entry's ids ahead of time.
template <class Body>
void EntrySorter::for_each_position(Body body) const {
  constexpr Index lookahead = 16;
  team_.run_shares(words_.size(), [&](Range own) {
    for (Index i = own.begin; i < own.end; ++i) {
      if (i + lookahead < own.end) __builtin_prefetch(source_.ids_of(position(i + lookahead)));
      body(i, position(i));
    }
  });
}

// A radix sort. A key that does not fit beside a position takes several rounds, from its least
// significant fields up.
const CooEntries& EntrySorter::sorted_by(EntryKey key) {
  key = without_sorted_end(std::move(key), source_, team_);
  if (key.empty()) return source_;
  team_.run_shares(words_.size(), [&](Range own) {
    for (Index i = own.begin; i < own.end; ++i) words_[i] = i;
  });
  while (!key.empty()) {
    EntryKey round;
    unsigned bits = 0;
    for (unsigned room = 64 - position_bits_; !key.empty() && bits < room;) {
      KeyField& field = key.back();
      const unsigned taken = std::min(field.bits, room - bits);
      round.push_back({field.mode, field.lowest_bit, taken});
      bits += taken;
      field.lowest_bit += taken;
      field.bits -= taken;
      if (field.bits == 0) key.pop_back();
    }
    write_keys(round);
    if (bits > 0) sort_by_keys(bits);
  }
  const std::size_t order = source_.order;
  for_each_position([&](Index i, Index from) {
    for (std::size_t mode = 0; mode < order; ++mode)
      sorted_.ids[i * order + mode] = source_.ids[from * order + mode];
    sorted_.values[i] = source_.values[from];
  });
  return sorted_;
}

/// The least significant field comes first here.
void EntrySorter::write_keys(const EntryKey& fields) {
  for_each_position([&](Index i, Index word) {
    const CooEntries::Id* ids = source_.ids_of(word);
    unsigned shift = position_bits_;
    for (const KeyField& field : fields) {
      word |= field.of(ids) << shift;
      shift += field.bits;
    }
    words_[i] = word;
  });
}

void EntrySorter::sort_by_keys(unsigned bits) {
  constexpr Index widest_digit = 11;
  const Index digit_bits = divide_up(bits, divide_up(bits, widest_digit));
  spare_.resize(words_.size());
  for (Index done = 0; done < bits; done += digit_bits)
    sort_by_digit(position_bits_ + done, Index{1} << digit_bits);
}

void EntrySorter::sort_by_digit(Index shift, Index digits) {
  const auto parts = static_cast<Index>(team_.size());
  std::vector<std::vector<Index>> next(parts, std::vector<Index>(digits));
  const auto for_each_word = [&](auto body) {
    team_.run([&](int part) {
      const Range own = share(words_.size(), static_cast<Index>(part), parts);
      Index* places = next[static_cast<Index>(part)].data();
      const Index low_bit = shift;
      const Index mask = digits - 1;
      for (const Index word : std::span(words_).subspan(own.begin, own.size()))
        body(word, places[word >> low_bit & mask]);
    });
  };
  for_each_word([](Index /*word*/, Index& count) { ++count; });
  for (Index digit = 0, start = 0; digit < digits; ++digit) {
    for (std::vector<Index>& places : next) start += std::exchange(places[digit], start);
  }
  for_each_word([target = spare_.data()](Index word, Index& place) { target[place++] = word; });
  words_.swap(spare_);
}

}  // namespace spbench
