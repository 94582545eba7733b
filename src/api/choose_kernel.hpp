// Chooses a kernel for the library's caller. It is the code that `spbench run` times.
#pragma once

#include "algorithms/dimension_tree.hpp"
#include "bench/check/check.hpp"
#include "data/tensor/contraction.hpp"
#include "kernels/kernel.hpp"
#include "spbench/prepare.hpp"

namespace spbench::api {

struct ChosenTree {
  std::shared_ptr<DimensionTree> tree;
  const Format* format = nullptr;
};

/// As `choose_kernel`, for the products of a decomposition.
ChosenTree choose_tree(const Primitive& primitive, std::string_view work, const Matrix& matrix,
                       Dtype tensor_dtype, const PrepareOptions& options);

struct ChosenKernel {
  std::shared_ptr<Kernel> kernel;
  const Format* format = nullptr;
};

/// Throws InputError unless it can be the k of a Problem.
void require_width(std::string_view name, Index k);

/// Throws InputError for an option that is for a matrix alone, or for a `core` unless `work` takes
/// one. Otherwise the result has a rank for each mode in `core`, and their largest in `k`.
PrepareOptions settle_for_tensor(std::string_view work, const Primitive& primitive,
                                 PrepareOptions options, const std::vector<Index>& shape);

/// Prepares the primitive's kernel that `options.format` names, or else the fastest. `problem` has
/// what the options leave open. The matrix must outlive the kernel, which is not checked yet.
ChosenKernel choose_kernel(const Primitive& primitive, std::string_view work, const Matrix& matrix,
                           Dtype tensor_dtype, const PrepareOptions& options, Problem problem);

/// As `choose_kernel`, for one call of SpGEMM. That could not repay a race, so "auto" takes the
/// last of its formats that can run.
std::shared_ptr<Kernel> choose_contraction(const Matrix& first, const Partner& partner,
                                           const PrepareOptions& options);

/// Throws KernelError unless it is right for the probes and for random operands.
void verify(const std::shared_ptr<Kernel>& kernel);

/// Throws KernelError if the verdict has a fault.
void require_right(const Kernel& kernel, const CheckResult& verdict);

}  // namespace spbench::api
