#include "tensor/coo_sort.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace spbench {
namespace {

/// A radix sort of words that have some of an entry's key above its position. A longer key takes
/// several rounds, from its least significant fields up.
class PositionSorter {
 public:
  PositionSorter(const CooEntries& entries, const Team& team)
      : entries_(entries),
        team_(team),
        position_bits_(static_cast<unsigned>(bits_to_hold(entries.nnz()))),
        words_(entries.nnz()) {
    team.run_shares(words_.size(), [&](Range own) {
      for (Index i = own.begin; i < own.end; ++i) words_[i] = i;
    });
  }

  void sort(EntryKey key) {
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
      if (!is_sorted()) sort_by_keys(bits);
    }
    spare_ = Buffer<Index>();
  }

  Index position(Index i) const { return words_[i] & ((Index{1} << position_bits_) - 1); }

  /// Calls `body(i, position)` on the team, after fetching the entry's ids ahead of time.
  template <class Body>
  void for_each(Body body) const {
    constexpr Index lookahead = 16;
    team_.run_shares(words_.size(), [&](Range own) {
      for (Index i = own.begin; i < own.end; ++i) {
        if (i + lookahead < own.end) __builtin_prefetch(entries_.ids_of(position(i + lookahead)));
        body(i, position(i));
      }
    });
  }

 private:
  /// The least significant field comes first here.
  void write_keys(const EntryKey& fields) {
    for_each([&](Index i, Index word) {
      const CooEntries::Id* ids = entries_.ids_of(word);
      unsigned shift = position_bits_;
      for (const KeyField& field : fields) {
        word |= field.of(ids) << shift;
        shift += field.bits;
      }
      words_[i] = word;
    });
  }

  bool is_sorted() const {
    std::atomic<bool> ascends{true};
    team_.run_shares(words_.size(), [&](Range own) {
      for (Index i = std::max<Index>(own.begin, 1); i < own.end && ascends; ++i) {
        if (words_[i] >> position_bits_ < words_[i - 1] >> position_bits_) ascends = false;
      }
    });
    return ascends;
  }

  void sort_by_keys(unsigned bits) {
    constexpr Index widest_digit = 11;
    const Index digit_bits = divide_up(bits, divide_up(bits, widest_digit));
    spare_.resize(words_.size());
    for (Index done = 0; done < bits; done += digit_bits)
      sort_by_digit(position_bits_ + done, Index{1} << digit_bits);
  }

  void sort_by_digit(Index shift, Index digits) {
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

  const CooEntries& entries_;
  const Team& team_;
  unsigned position_bits_;
  Buffer<Index> words_;
  Buffer<Index> spare_;
};

}  // namespace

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

CooEntries sorted_by(const CooEntries& entries, const EntryKey& key, const Team& team) {
  PositionSorter sorter(entries, team);
  sorter.sort(key);
  const std::size_t order = entries.order;
  CooEntries sorted{order, Buffer<CooEntries::Id>(entries.ids.size()),
                    Buffer<double>(entries.nnz())};
  sorter.for_each([&](Index i, Index position) {
    for (std::size_t mode = 0; mode < order; ++mode)
      sorted.ids[i * order + mode] = entries.ids[position * order + mode];
    sorted.values[i] = entries.values[position];
  });
  return sorted;
}

}  // namespace spbench
