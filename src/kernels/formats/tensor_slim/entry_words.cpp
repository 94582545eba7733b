#include "kernels/formats/tensor_slim/entry_words.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/modern_cpu.hpp"
#include "data/tensor/numbers.hpp"

namespace spbench::tensor_slim {
namespace {

Index low_bits(Index bits) { return bits >= 64 ? UINT64_MAX : (Index{1} << bits) - 1; }

}  // namespace

/// What one pass of the radix sort orders by: a few runs of bits, each turned to its place.
struct EntryWords::Digit {
  struct Run {
    Index word = 0;
    int turn = 0;
    Index mask = 0;
  };
  std::array<Run, 3> runs{};
  Index bits = 0;

  template <class Width>
  Index of(const Index* entry, Width width) const {
    Index digit = 0;
    for (const Run& run : runs)
      digit |= std::rotr(entry[width == 1 ? 0 : run.word], run.turn) & run.mask;
    return digit;
  }
};

EntryWords::EntryWords(const CooTensor& tensor, const slim::ValueCoding& coding, const Team& team)
    : tensor_(tensor),
      coding_(coding),
      team_(team),
      value_{0, 0, low_bits(8 * coding.bytes_an_entry())} {
  auto used = static_cast<unsigned>(8 * coding.bytes_an_entry());
  for (const std::size_t mode : tensor.all_modes()) {
    const unsigned bits = tensor.bits(mode);
    if (used + bits > 64) {
      ++width_;
      used = 0;
    }
    indices_.push_back({width_ - 1, used % 64, low_bits(bits)});
    used += bits;
  }
  words_.resize(count() * width_);
  spare_.resize(count() * width_);
}

EntryWords::Masks EntryWords::masks_of(const std::vector<Index>& bits_by_mode) const {
  Masks masks(width_);
  for (std::size_t mode = 0; mode < indices_.size(); ++mode)
    masks[index(mode).word] |= (bits_by_mode[mode] & index(mode).mask) << index(mode).shift;
  return masks;
}

void EntryWords::write(Field field, std::span<const Index> entries, std::byte* target, int bytes,
                       Index step) const {
  with_unsigned(bytes, [&]<class Stored>(Stored) {
    at_full_speed([=, width = width_]() mutable {
      for (Index i = 0; i < entries.size(); i += width, target += step) {
        const auto number = static_cast<Stored>(field.of(&entries[i]));
        std::memcpy(target, &number, sizeof number);
      }
    });
  });
}

void EntryWords::sort_by(const EntryKey& key) {
  if (key_ == key) return;
  key_ = key;
  encode();
  for (const Digit& digit : digits_of(without_sorted_end(key, tensor_, team_))) sort_by(digit);
}

void EntryWords::encode() {
  constexpr Index cached_entries = 512;
  const auto encode_batch = [&](Range batch, Numbers& numbers, auto width) {
    Index* words = words_.data() + batch.begin * width;
    const Index count = batch.size();
    std::fill_n(words, count * width, 0);
    numbers.values.assign(&tensor_.values[batch.begin], tensor_.values.data() + batch.end);
    Index infinite = 0;
    for (const double value : numbers.values) infinite += std::abs(value) <= FLT_MAX ? 0 : 1;
    if (infinite > 0) is_finite_ = false;
    if (coding_.bytes_an_entry() > 0) {
      with_unsigned(static_cast<int>(coding_.bytes_an_entry()), [&]<class Code>(Code) {
        std::array<Code, cached_entries> codes{};
        coding_.encode(numbers, codes.data());
        for (Index i = 0; i < count; ++i) words[i * width] = codes[i];
      });
    }
    const Index order = tensor_.order;
    for (std::size_t mode = 0; mode < order; ++mode) {
      const CooEntries::Id* ids = tensor_.ids_of(batch.begin) + mode;
      const Field field = index(mode);
      for (Index i = 0; i < count; ++i)
        words[i * width + field.word] |= Index{ids[i * order]} << field.shift;
    }
  };
  team_.run_shares(count(), [&](Range own) {
    Numbers numbers;
    at_full_speed([&] {
      with_width([&](auto width) {
        for_each_batch(
            own, [&](Range batch) { encode_batch(batch, numbers, width); }, cached_entries);
      });
    });
  });
}

/// The least significant comes first.
std::vector<EntryWords::Digit> EntryWords::digits_of(EntryKey key) const {
  // Each thread has a counter for every value of a digit, and one thread adds them all up.
  const Index widest =
      std::clamp<Index>(bits_to_hold(count() / static_cast<Index>(team_.size()) / 64), 4, 13);
  Index total = 0;
  for (const KeyField& field : key) total += field.bits;
  const Index each = divide_up(total, std::max<Index>(divide_up(total, widest), 1));

  std::vector<Digit> digits;
  std::size_t runs = 0;
  for (; !key.empty(); key.pop_back()) {
    for (KeyField& field = key.back(); field.bits > 0;) {
      if (digits.empty() || digits.back().bits == each || runs == digits.back().runs.size()) {
        digits.emplace_back();
        runs = 0;
      }
      Digit& digit = digits.back();
      const auto taken = static_cast<unsigned>(std::min<Index>(field.bits, each - digit.bits));
      const Field& whole = index(field.mode);
      digit.runs[runs++] = {
          whole.word, static_cast<int>((whole.shift + field.lowest_bit + 64 - digit.bits) % 64),
          low_bits(taken) << digit.bits};
      digit.bits += taken;
      field.lowest_bit += taken;
      field.bits -= taken;
    }
  }
  return digits;
}

void EntryWords::sort_by(const Digit& digit) {
  const auto parts = static_cast<Index>(team_.size());
  std::vector<std::vector<Index>> next(parts);
  const auto for_each_entry = [&](auto body) {
    team_.run([&](int thread) {
      const auto part = static_cast<Index>(thread);
      next[part].resize(Index{1} << digit.bits);
      const Range own = share(count(), part, parts);
      with_width([&](auto width) {
        at_full_speed([body, width, own_digit = digit, first = at(own.begin), end = at(own.end),
                       places = next[part].data()] {
          for (const Index* entry = first; entry < end; entry += width)
            body(entry, width, places[own_digit.of(entry, width)]);
        });
      });
    });
  };
  for_each_entry([](const Index* /*entry*/, auto /*width*/, Index& count) { ++count; });
  for (Index value = 0, start = 0; value < Index{1} << digit.bits; ++value) {
    for (std::vector<Index>& places : next) start += std::exchange(places[value], start);
  }
  for_each_entry([target = spare_.data()](const Index* entry, auto width, Index& place) {
    Index* words = target + place++ * width;
    for (Index i = 0; i < width; ++i) words[i] = entry[i];
  });
  words_.swap(spare_);
}

}  // namespace spbench::tensor_slim
