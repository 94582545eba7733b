#pragma once

#include <optional>

#include "base/system/team.hpp"
#include "bench/limits/traffic.hpp"
#include "kernels/formats/format_array.hpp"

namespace spbench {

/// A matrix's columns in the order of its entries, and as narrow as they can be, for the pass
/// behind `gather_limit_ms`.
class ColumnList {
 public:
  /// Empty if memory is short.
  static std::optional<ColumnList> of(const Matrix& matrix, const Team& team);

  /// Makes a format's traffic read the operand at these columns. The list takes the place of as
  /// many of the format's own bytes.
  Traffic gathering(Traffic format, std::span<const std::byte> operand, Index row_bytes) const;

 private:
  explicit ColumnList(const Matrix& matrix);

  Index entries_;
  FormatArray columns_;
};

}  // namespace spbench
