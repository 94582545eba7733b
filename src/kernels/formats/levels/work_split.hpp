#pragma once

#include "kernels/formats/cuts.hpp"
#include "kernels/formats/levels/levels.kernel.hpp"
#include "kernels/formats/levels/tree.hpp"

namespace spbench::levels {

/// The threads share out the outermost row level that balances them, be it dense or sparse. Each
/// thus owns whole rows, and knows where they lie in the result.
struct WorkSplit {
  std::size_t levels = 0;            ///< Down to the one that is shared out.
  std::vector<kernel::Span> shares;  ///< As in kernel::LevelFacts.
  Cuts cuts;
};

WorkSplit split_work(const Tree& tree, std::size_t row_levels, Index parts);

}  // namespace spbench::levels
