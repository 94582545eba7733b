// The product of two sparse tensors, as `spbench run --op spgemm` computes it:
//
//     const spbench::Tensor c = spbench::contract(a, {1}, b, {0});  // The matrix product A B.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spbench/tensor.hpp"

namespace spbench {

/// Releases add members anywhere in this struct, so set them by name.
struct ContractOptions {
  /// A format or a variant. "auto" takes slim, or without a compiler the reference kernel.
  std::string format = "auto";
  int threads = 0;  ///< As in PrepareOptions.
  /// Empty takes i64 for two tensors of integers, f32 for two of f32, and otherwise f64.
  std::optional<Dtype> dtype{};
  CompilerOptions compiler{};
  Poll poll{};
};

/// Sums over `a_modes[i]` together with `b_modes[i]`. The result has the other modes of `a` and
/// then those of `b`, or one mode of size 1 if none is left. A sum that cancels stays as a stored
/// 0. The result is checked by other code than the kernel's. Throws ResourceError if it cannot fit.
Tensor contract(const Tensor& a, const std::vector<int>& a_modes, const Tensor& b,
                const std::vector<int>& b_modes, const ContractOptions& options = {});

}  // namespace spbench
