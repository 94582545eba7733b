#pragma once

#include <bit>
#include <vector>

#include "base/hash.hpp"
#include "data/tensor/numbers.hpp"

namespace spbench::slim {

/// Gives codes to distinct numbers, by their bits, in the order of their arrival.
class ValueTable {
 public:
  /// A larger table would crowd the operand out of the first-level cache.
  static constexpr Index capacity = 4096;

  const Numbers& numbers() const { return numbers_; }

  /// Returns false if there is no room for all that are new.
  bool add(const Numbers& batch) {
    numbers_.is_complex = numbers_.is_complex || batch.is_complex;
    for (Index i = 0; i < batch.size(); ++i) {
      std::uint16_t& slot = slots_[find(batch, i)];
      if (slot != vacant) continue;
      if (numbers_.size() == capacity) return false;
      slot = static_cast<std::uint16_t>(numbers_.size());
      numbers_.values.push_back(batch.values[i]);
      numbers_.extras.push_back(batch.extra(i));
    }
    return true;
  }

  /// The number must have been added.
  Index code_of(const Numbers& batch, Index i) const { return slots_[find(batch, i)]; }

 private:
  static constexpr Index slot_count = 4 * capacity;
  static constexpr std::uint16_t vacant = UINT16_MAX;

  static std::pair<Index, Index> bits_of(const Numbers& numbers, Index i) {
    return {std::bit_cast<Index>(numbers.values[i]), std::bit_cast<Index>(numbers.extra(i))};
  }

  Index find(const Numbers& batch, Index i) const {
    const auto bits = bits_of(batch, i);
    Index slot = scramble(bits.first + std::rotl(bits.second, 32)) % slot_count;
    while (slots_[slot] != vacant && bits_of(numbers_, slots_[slot]) != bits) {
      slot = (slot + 1) % slot_count;
    }
    return slot;
  }

  std::vector<std::uint16_t> slots_ = std::vector<std::uint16_t>(slot_count, vacant);
  Numbers numbers_;
};

}  // namespace spbench::slim
