#pragma once

#include <string>

#include "base/index.hpp"

namespace spbench::levels {

/// All that the generated source depends on, beside the Product.
struct Nest {
  std::string letters;            ///< `d` or `s` for each level, outermost first.
  std::size_t row_levels = 0;     ///< The result has these, and the rest are summed over.
  std::size_t shared_levels = 0;  ///< A thread has only a share of each of these.
  Index index_bits = 32;
  bool is_spmv = true;
  /// The last level's coordinate is the operand's row itself, and not just its last digit.
  bool last_level_names_column = false;
};

/// The source of a struct `LoopNest`, with one loop for each level.
std::string generate_loop_nest(const Nest& nest);

}  // namespace spbench::levels
