#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "algorithms/dimension_tree.hpp"
#include "kernels/jit/compiler.hpp"
#include "kernels/primitives/spmm/plain_product.hpp"
#include "spbench/prepare.hpp"

namespace spbench {

struct Prepared::State {
  std::shared_ptr<const Matrix> matrix;
  std::shared_ptr<Kernel> kernel;
  std::optional<PlainProduct> product;  ///< The same kernel, if it is for a matrix.
  std::shared_ptr<DimensionTree> tree;  ///< For a decomposition, whose first kernel is `kernel`.
                                        // What it takes to pack a matrix again.
  FlattenOptions flattening;
  std::optional<Compiler> compiler;
  std::string format;
  std::string variant;
  std::string detail;
  std::mutex turn;  ///< A call uses the kernel's scratch space.

  const Problem& problem() const { return tree ? tree->problem : kernel->problem(); }
};

namespace api {

/// Chooses, packs, compiles and checks the kernel. `problem` is as for `choose_kernel`.
std::shared_ptr<Prepared::State> prepare_state(const Tensor& tensor, const Primitive& primitive,
                                               const PrepareOptions& options,
                                               const Problem& problem,
                                               const FlattenOptions& flattening = {});

}  // namespace api

}  // namespace spbench
