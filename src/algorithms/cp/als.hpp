// The CP decomposition by alternating least squares, as in Kolda and Bader's "Tensor Decompositions
// and Applications" (2009), figure 3.3.
//
// The solves do not depend on the scale of the factors' columns. So columns are scaled only to keep
// their numbers in range: at the start and in the first iteration, by powers of two, which round
// nothing. The model's weights hold the rest of its scale.
#pragma once

#include <fmt/format.h>

#include "algorithms/blas.hpp"
#include "algorithms/cp/start.hpp"
#include "base/choices.hpp"
#include "base/unsupported.hpp"

namespace spbench::als {

enum class Step { mttkrp, invert, update, fit };

inline Choices<Step> choices(Step /*tag*/) {
  return {{"mttkrp", Step::mttkrp},
          {"invert", Step::invert},
          {"update", Step::update},
          {"fit", Step::fit}};
}

/// It is told of each step as that ends.
using OnStep = std::function<void(Step)>;

struct Stopping {
  int iterations;
  double tolerance;  ///< Stop once an iteration changes the fit by less than this.
};

/// The model after one iteration.
struct Iterate {
  double fit;
  double weight;  ///< The sum of its components' norms.
};

/// An update has given numbers that are not finite. The product that it began from is still there.
class FactorOverflow : public Unsupported {
 public:
  FactorOverflow(Dtype dtype, std::size_t own_mode, std::size_t own_iteration)
      : Unsupported(fmt::format("the factors overflow {}", name_of(dtype))),
        mode(own_mode),
        iteration(own_iteration) {}

  std::size_t mode;
  std::size_t iteration;  ///< From 1.
};

/// Throws Unsupported if the values, or this machine's BLAS, rule out a decomposition.
void refuse_unfit(const Matrix& matrix);

/// The functions that change it need a Team of the problem's size alive.
class CpAls {
 public:
  /// With its Factors.
  static double bytes_needed(const SparseInput& input, const Problem& problem);

  /// The factors must outlive the object. Throws Unsupported for a tensor whose norm is 0.
  CpAls(Factors& own_factors, Stopping stopping);

  /// Operand m is the start of factor m.
  void start_from(const OperandSource& source, const Team& team);
  /// From the start to the last iteration.
  void run();

  // The same, an iteration at a time.
  void restart();
  void iterate(const OnStep& on_step = [](Step /*step*/) {});
  bool is_finished() const;

  const std::vector<Iterate>& history() const { return history_; }
  /// The model is the sum of its columns' outer products, each times its weight.
  const std::vector<double>& weights() const { return weights_; }
  double column_norm(std::size_t mode, Index column) const;
  /// The weights that the model would have with columns of norm 1.
  std::vector<double> model_weights() const;

  Factors& factors;
  const double tensor_square;  ///< The sum of the squares of its values.

 private:
  void update(std::size_t mode, std::span<const std::byte> product, Inverse inverse);
  double fit();

  const Blas::OneThreadEach blas_threads_;
  Stopping stopping_;
  std::unique_ptr<FactorUpdate> dense_;
  Start start_;
  std::vector<Gram> grams_;
  std::vector<double> weights_;
  double own_inner_product_ = 0;  ///< Of the tensor and the model, over the owned rows.
  std::vector<Iterate> history_;
};

}  // namespace spbench::als
