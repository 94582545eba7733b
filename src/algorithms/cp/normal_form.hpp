#pragma once

#include "algorithms/cp/als.hpp"
#include "data/io/write/write_tensor.hpp"

namespace spbench::als {

/// A model whose columns have norm 1, with its heaviest component first.
struct NormalForm {
  std::vector<double> weights;
  std::vector<EntryView> factors;  ///< The owned rows, which they read from the decomposition.
};

NormalForm normal_form(const CpAls& als);

}  // namespace spbench::als
