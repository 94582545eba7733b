// The CP decomposition by alternating least squares, as `spbench run --op cp` computes it.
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
  int iterations = 10;   ///< The most that it runs.
  double tolerance = 0;  ///< It stops once an iteration changes the fit by less than this.
  /// The starting factors, each row-major with `rank` columns. Empty draws them from `seed`.
  std::vector<ConstArray> init{};
  std::uint64_t seed = 1;
  /// How many starts to try. The best fit wins, and only the first start is `init`. Random factors
  /// are non-negative if the tensor is.
  int restarts = 1;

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
  /// weight.
  std::vector<std::vector<double>> factors;
  double fit = 0;  ///< 1 - |tensor - model| / |tensor|, in the Frobenius norm.
  int iterations = 0;
  std::vector<double> history{};  ///< The fit after each iteration.
};

/// A tensor that is packed for decompositions of rank `k()`.
class PreparedCp : public Prepared {
 public:
  using Prepared::Prepared;

  const std::vector<std::uint64_t>& shape() const;
};

/// The format "auto" is "slim" here, if there is a compiler.
PreparedCp prepare_cp(const Tensor& tensor, const PrepareOptions& options);

/// It ignores the options that were settled in preparing, such as the rank.
CpModel cp(const PreparedCp& tensor, const CpOptions& options = {});

/// It needs OpenBLAS at run time. The fit is checked by other code than the iteration's.
CpModel cp(const Tensor& tensor, const CpOptions& options = {});

}  // namespace spbench
