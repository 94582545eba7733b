// The format for TTMc: a tree for each output mode, with that mode at the root.
#pragma once

#include "kernels/formats/format.hpp"

namespace spbench {

enum class ChainLayout {
  standard,  ///< The shortest modes first, with plain arrays and equal shares of the entries.
  tuned      ///< Levels and shares by a cost model, with narrow indices and coded values.
};

Planner chain_planner(ChainLayout layout);

}  // namespace spbench
