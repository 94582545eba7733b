// The CP decomposition by alternating least squares, as in Kolda and Bader's "Tensor Decompositions
// and Applications" (2009), figure 3.3. For non-negative factors, a few sweeps of HALS take the
// place of each solve (Cichocki and Phan, 2009).
//
// The solves do not depend on the scale of the factors' columns. So columns are scaled only to keep
// their numbers in range: at the start and in the first iteration, by powers of two, which round
// nothing. The model's weights hold the rest of its scale. HALS scales them in every iteration.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "algorithms/cp/factor_update.hpp"
#include "algorithms/cp/gram.hpp"
#include "algorithms/decomposition.hpp"
#include "algorithms/factors.hpp"
#include "base/choices.hpp"
#include "base/system/team.hpp"
#include "data/dense/operand.hpp"
#include "data/dense/result_entries.hpp"

namespace spbench::als {

enum class Step { mttkrp, invert, update, fit };

inline Choices<Step> choices(Step /*tag*/) {
  return {{"mttkrp", Step::mttkrp},
          {"invert", Step::invert},
          {"update", Step::update},
          {"fit", Step::fit}};
}

class CpAls : public Decomposition {
 public:
  CpAls(Factors& own_factors, MethodOptions own_options);

  /// Its columns have norm 1.
  CaseResult model() const override;

  /// The model is the sum of its columns' outer products, each times its weight.
  const std::vector<double>& weights() const { return weights_; }
  /// The sum of the components' norms after each iteration.
  const std::vector<double>& norm_history() const { return norm_history_; }

 private:
  void take_start(const OperandSource& source, const Team& team) override;
  void scale_start(const OperandSource& source, const Team& team);
  void reset() override;
  double sweep(const StepObserver& end_step) override;
  void update(std::size_t mode, std::span<const std::byte> product, const StepObserver& end_step);
  void scale_to_tensor(std::span<const std::byte> first_product);
  void revive_columns(std::size_t mode);
  double fit();

  std::vector<double> column_norms(std::size_t mode) const;
  /// The weights that the model would have with columns of norm 1.
  std::vector<double> model_weights() const;

  std::unique_ptr<FactorUpdate> dense_;
  std::vector<Gram> grams_;
  std::vector<double> weights_;
  std::vector<Gram> starting_grams_;
  std::vector<double> starting_weights_;
  double own_inner_product_ = 0;  ///< Of the tensor and the model, over the owned rows.
  std::vector<double> norm_history_;
};

}  // namespace spbench::als
