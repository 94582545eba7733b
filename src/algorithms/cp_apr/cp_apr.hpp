// Poisson CP by multiplicative updates, as in Chi and Kolda's "On Tensors, Sparsity, and
// Nonnegative Factorizations" (2012), algorithm 3. Its constants are those of the Tensor Toolbox.
//
// The objective is the log-likelihood. The tolerance is on the KKT conditions, so it ends both the
// inner iterations and the outer ones.
#pragma once

#include <vector>

#include "algorithms/decomposition.hpp"
#include "base/choices.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "data/dense/operand.hpp"
#include "data/dense/result_entries.hpp"
#include "data/tensor/matrix.hpp"

namespace spbench::apr {

enum class Step { phi, update, likelihood };

inline Choices<Step> choices(Step /*tag*/) {
  return {{"phi", Step::phi}, {"update", Step::update}, {"likelihood", Step::likelihood}};
}

class CpApr : public Decomposition {
 public:
  using Decomposition::Decomposition;

  static void refuse_unfit(const Matrix& matrix);

  /// Each of its columns adds up to 1.
  CaseResult model() const override;
  const std::vector<double>& weights() const { return weights_; }

 private:
  void take_start(const OperandSource& source, const Team& team) override;
  void reset() override;
  double sweep(const StepObserver& end_step) override;
  bool has_converged() const override { return is_stationary_; }

  void move_weights_into(std::size_t mode);
  double kkt_violation(std::size_t mode, const std::byte* phi);
  void multiply_by(std::size_t mode, const std::byte* phi);
  void move_weights_out_of(std::size_t mode, const std::byte* phi);

  std::vector<double> weights_;
  std::vector<double> starting_weights_;
  /// For each element of each factor, whether its last Phi was above 0.
  std::vector<Buffer<char>> may_grow_;
  bool is_stationary_ = false;
};

}  // namespace spbench::apr
