// The shape and the layout of mul's operand.
#pragma once

#include "base/choices.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench {

inline constexpr const char* broadcast_option = "broadcast";

inline Broadcast broadcast_of(const Problem& problem) {
  return find_choice<Broadcast>(problem.parameter(broadcast_option)).value_or(Broadcast::none);
}

inline bool full_operand_is_by_columns(const Problem& problem) {
  return broadcast_of(problem) == Broadcast::none &&
         (problem.layout == Layout::column) != problem.transposes_operand;
}

}  // namespace spbench
