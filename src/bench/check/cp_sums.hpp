// The sums behind a model's fit, worked out by plain loops in double precision. They share no code
// with the iteration, and use neither a kernel nor BLAS.
#pragma once

#include <vector>

#include "algorithms/cp/gram.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "kernels/formats/problem.hpp"

namespace spbench::als {

Gram plain_gram(const Bytes& factor, Index k, Dtype dtype);

std::vector<double> plain_column_sums(const Bytes& factor, const Problem& problem);

struct InnerProduct {
  double sum = 0;
  double magnitude = 0;  ///< The sum of the terms' absolute values.
};

/// Of the tensor and the model that these factors and weights make, entry by entry.
InnerProduct plain_inner_product(const CooTensor& tensor, const std::vector<const Bytes*>& factors,
                                 const std::vector<double>& weights, const Problem& problem);

/// The same with the logarithm of the model.
InnerProduct plain_logarithms(const CooTensor& tensor, const std::vector<const Bytes*>& factors,
                              const std::vector<double>& weights, const Problem& problem);

}  // namespace spbench::als
