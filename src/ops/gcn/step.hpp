#pragma once

#include "base/choices.hpp"

namespace spbench::gcn {

/// The parts of a layer that get a record each, in the order of those records.
enum class Step { lookup, transpose, sparse, dense, bias, relu, mask, reduce };

inline Choices<Step> choices(Step /*tag*/) {
  return {{"lookup", Step::lookup}, {"transpose", Step::transpose}, {"sparse", Step::sparse},
          {"dense", Step::dense},   {"bias", Step::bias},           {"relu", Step::relu},
          {"mask", Step::mask},     {"reduce", Step::reduce}};
}

}  // namespace spbench::gcn
