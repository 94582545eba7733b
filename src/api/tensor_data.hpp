#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/tensor/matrix.hpp"
#include "spbench/tensor.hpp"

namespace spbench {

struct Tensor::Data {
  Matrix matrix;  ///< With the last mode as the column, and compacted so that any shape fits.
  Dtype dtype;
  std::vector<std::string> notes{};
  std::vector<std::string> warnings{};
};

namespace api {

/// It is the tensor's own matrix, with no copy, unless the options ask for another.
std::shared_ptr<const Matrix> matrix_of(const Tensor& tensor, FlattenOptions options = {});

/// Throws InputError unless the tensor has this mode, which counts from 0.
void require_mode(std::int64_t mode, std::size_t order);

}  // namespace api
}  // namespace spbench
