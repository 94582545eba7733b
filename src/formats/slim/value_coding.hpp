#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/team.hpp"
#include "formats/slim/value_table.hpp"
#include "tensor/packed_array.hpp"

namespace spbench::slim {

/// The narrowest encoding that gives back every bit of every value, once it is rounded to the
/// dtype.
class ValueCoding {
 public:
  ValueCoding(const ValueArray& values, Dtype dtype, const Team& team);

  int bytes_an_entry() const { return bytes_; }
  /// "constant", "u8", "table16", "f32" and so on.
  std::string name() const;
  /// The decoder in values.kernel.hpp.
  std::string kernel_type() const;
  /// Empty unless the values are constant or tabled.
  std::span<const double> table() const { return table_.values(); }

  /// Stores `values`, which it may change, from entry `first` of `array` on.
  void encode(std::span<double> values, Bytes& array, Index first) const;

 private:
  enum class Kind { constant, unsigned_integer, signed_integer, tabled, real };

  bool choose_integers(const ValueArray& values);
  void choose_by_scanning(const ValueArray& values, const Team& team);

  Dtype dtype_;
  Kind kind_ = Kind::constant;
  int bytes_ = 0;
  ValueTable table_;
};

}  // namespace spbench::slim
