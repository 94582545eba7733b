// Numbers that Fortran wrote under a format such as (1P,4E20.12): four a line, each 20 wide.
#pragma once

#include <string_view>
#include <vector>

#include "base/index.hpp"

namespace spbench {

struct FortranFormat {
  Index repeats = 1;
  Index width = 1;
  int decimals = 0;  ///< They count only for a field that has no point.
  int scale = 0;     ///< The number before P. It counts only for a field that has no exponent.

  /// Throws BadInput.
  static FortranFormat parse(std::string_view text);

  /// Cuts out the first `count` fields of a line. Throws BadInput if it has fewer, or is full and
  /// has more.
  void split(std::string_view line, Index count, std::vector<std::string_view>& fields) const;

  /// True if reading the field puts in a decimal point that it does not show.
  bool implies_point(std::string_view field) const {
    return decimals > 0 && field.find('.') == std::string_view::npos;
  }

  /// Throws BadInput.
  double read_real(std::string_view field) const;
};

}  // namespace spbench
