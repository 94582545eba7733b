// The Tucker decomposition by higher-order orthogonal iteration, as `spbench run --op tucker`
// computes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "spbench/prepare.hpp"
#include "spbench/tensor.hpp"

namespace spbench {

/// Releases add members anywhere in this struct, so set them by name.
struct TuckerOptions {
  /// One for each mode, or one for all. A mode's size takes the place of a rank that is above it.
  std::vector<std::uint64_t> ranks{10};

  // These are as in CpOptions. A factor of `init` has as many columns as its mode's rank.
  int iterations = 10;
  double tolerance = 0;
  std::vector<ConstArray> init{};
  std::uint64_t seed = 1;
  int restarts = 1;

  // These are as in PrepareOptions.
  std::string format = "slim";
  int threads = 0;
  std::optional<Dtype> dtype{};
  CompilerOptions compiler{};
  Poll poll{};
};

struct TuckerModel {
  std::vector<std::uint64_t> ranks;  ///< The core's shape.
  std::vector<double> core;          ///< Row-major.
  /// One for each mode: row-major, with a row for each index and orthonormal columns.
  std::vector<std::vector<double>> factors;
  double fit = 0;  ///< 1 - |tensor - model| / |tensor|, in the Frobenius norm.
  int iterations = 0;
  std::vector<double> history{};  ///< The fit after each iteration.
};

/// A tensor that is packed for decompositions with a core of `ranks()`.
class PreparedTucker : public PreparedTensor {
 public:
  using PreparedTensor::PreparedTensor;
};

PreparedTucker prepare_tucker(const Tensor& tensor, const PrepareOptions& options);

/// It ignores the options that were settled in preparing, such as the ranks.
TuckerModel tucker(const PreparedTucker& tensor, const TuckerOptions& options = {});

/// It needs OpenBLAS at run time. The core is checked by other code than the iteration's.
TuckerModel tucker(const Tensor& tensor, const TuckerOptions& options = {});

}  // namespace spbench
