#pragma once

#include <string>

#include "base/system/team.hpp"
#include "data/tensor/matrix.hpp"
#include "kernels/formats/slim/tuning.hpp"
#include "kernels/formats/slim/value_table.hpp"

namespace spbench::slim {

/// The narrowest encoding that gives back every bit of every value, once it is rounded to the
/// dtype.
class ValueCoding {
 public:
  /// A kernel converts whole vectors of integers quickly, but a single value is quicker looked up.
  enum class Reading { in_vectors, one_at_a_time };

  ValueCoding(const Matrix& matrix, Dtype dtype, const Team& team, Switch coded = {},
              Reading reading = Reading::in_vectors);

  Index bytes_an_entry() const { return bytes_; }
  /// "constant", "u8", "table16", "f32" and so on.
  std::string name() const;
  /// The decoder in values.kernel.hpp.
  std::string kernel_type() const;
  /// Empty unless the values are constant or tabled.
  const Numbers& table() const { return table_.numbers(); }

  bool is_all_ones() const { return bytes_ == 0 && table().values.front() == 1; }

  void encode(const Numbers& numbers, void* target) const;

 private:
  enum class Kind { constant, unsigned_integer, signed_integer, tabled, plain };

  bool choose_integers(const Matrix& matrix);
  void choose_by_scanning(const Matrix& matrix, const Team& team, Switch coded);

  Dtype dtype_;
  Dtype plain_type_;
  Kind kind_ = Kind::constant;
  Index bytes_ = 0;
  ValueTable table_;
};

}  // namespace spbench::slim
