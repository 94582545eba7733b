// The CP decomposition by least squares and by Poisson likelihood, as `spbench run` computes them
// for `--op cp` and `--op cp-apr`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "spbench/prepare.hpp"
#include "spbench/tensor.hpp"

namespace spbench {

/// Releases add members anywhere in this struct, so set them by name.
struct CpOptions {
  std::uint64_t rank = 16;
  int iterations = 10;  ///< The most that it runs.
  /// `cp` stops once an iteration changes the fit by less than this, and `cp_apr` once the KKT
  /// conditions hold to within it.
  double tolerance = 0;
  /// The starting factors, each row-major with `rank` columns. Empty draws them from `seed`.
  std::vector<ConstArray> init{};
  std::uint64_t seed = 1;
  /// How many starts to try. The best objective wins, and only the first start is `init`. Random
  /// factors are non-negative if the tensor is.
  int restarts = 1;

  bool nonnegative = false;   ///< For `cp`: keep the factors at 0 or above.
  int inner_iterations = 10;  ///< For `cp_apr`: the most updates of one mode in an iteration.

  // These are as in PrepareOptions.
  std::string format = "slim";
  int threads = 0;
  std::optional<Dtype> dtype{};
  CompilerOptions compiler{};
  Poll poll{};
};

struct CpModel {
  std::vector<double> weights;  ///< The largest first.
  /// One for each mode: row-major, with a row for each index and a column of norm 1 for each
  /// weight. From `cp_apr`, each column adds up to 1 instead.
  std::vector<std::vector<double>> factors;
  double fit = 0;  ///< 1 - |tensor - model| / |tensor|, in the Frobenius norm.
  int iterations = 0;
  std::vector<double> history{};  ///< The fit after each iteration, or else the log-likelihood.
  std::optional<double> log_likelihood{};  ///< From `cp_apr`.
};

/// A tensor that is packed for decompositions of rank `k()`.
class PreparedCp : public PreparedTensor {
 public:
  using PreparedTensor::PreparedTensor;
};

class PreparedCpApr : public PreparedTensor {
 public:
  using PreparedTensor::PreparedTensor;
};

/// The format "auto" is "slim" here, if there is a compiler.
PreparedCp prepare_cp(const Tensor& tensor, const PrepareOptions& options);

/// It ignores the options that were settled in preparing, such as the rank.
CpModel cp(const PreparedCp& tensor, const CpOptions& options = {});

/// It needs OpenBLAS at run time. The fit is checked by other code than the iteration's.
CpModel cp(const Tensor& tensor, const CpOptions& options = {});

/// The same three for Poisson CP. Neither the tensor nor `init` may have a negative value.
PreparedCpApr prepare_cp_apr(const Tensor& tensor, const PrepareOptions& options);
CpModel cp_apr(const PreparedCpApr& tensor, const CpOptions& options = {});
CpModel cp_apr(const Tensor& tensor, const CpOptions& options = {});

}  // namespace spbench
