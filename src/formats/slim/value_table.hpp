#pragma once

#include <bit>
#include <span>
#include <vector>

#include "core/hash.hpp"
#include "core/index.hpp"

namespace spbench::slim {

/// Numbers distinct values, by their bits, in the order of their arrival.
class ValueTable {
 public:
  /// A larger table would crowd the operand out of the first-level cache.
  static constexpr Index capacity = 4096;

  std::span<const double> values() const { return values_; }

  /// Returns false if the value is new and there is no room for it.
  bool add(double value) {
    std::uint16_t& slot = slots_[find(value)];
    if (slot != vacant) return true;
    if (values_.size() == capacity) return false;
    slot = static_cast<std::uint16_t>(values_.size());
    values_.push_back(value);
    return true;
  }

  /// The value must have been added.
  Index code_of(double value) const { return slots_[find(value)]; }

 private:
  static constexpr Index slot_count = 4 * capacity;
  static constexpr std::uint16_t vacant = UINT16_MAX;

  Index find(double value) const {
    const auto bits = std::bit_cast<Index>(value);
    Index slot = scramble(bits) % slot_count;
    while (slots_[slot] != vacant && std::bit_cast<Index>(values_[slots_[slot]]) != bits) {
      slot = (slot + 1) % slot_count;
    }
    return slot;
  }

  std::vector<std::uint16_t> slots_ = std::vector<std::uint16_t>(slot_count, vacant);
  std::vector<double> values_;
};

}  // namespace spbench::slim
