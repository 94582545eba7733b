// The Tucker decomposition by higher-order orthogonal iteration, as in Kolda and Bader's "Tensor
// Decompositions and Applications" (2009), figure 4.4.
#pragma once

#include "algorithms/decomposition.hpp"
#include "algorithms/factors.hpp"
#include "algorithms/tucker/dense.hpp"
#include "base/choices.hpp"
#include "base/system/memory.hpp"
#include "base/system/team.hpp"
#include "data/dense/operand.hpp"
#include "data/dense/result_entries.hpp"

namespace spbench::hooi {

enum class Step { ttmc, svd, fit };

inline Choices<Step> choices(Step /*tag*/) {
  return {{"ttmc", Step::ttmc}, {"svd", Step::svd}, {"fit", Step::fit}};
}

/// The problem's `core` has the ranks. If a mode stores fewer rows than its rank, the further
/// columns of its factor are 0.
class Hooi : public Decomposition {
 public:
  Hooi(Factors& own_factors, MethodOptions own_options);

  CaseResult model() const override;
  /// Row-major.
  const Buffer<double>& core() const { return core_; }

 private:
  void take_start(const OperandSource& source, const Team& team) override;
  double sweep(const StepObserver& end_step) override;
  void store(const Dense& vectors, std::size_t mode);
  double project(const Dense& last_factor);

  Buffer<double> core_;
};

}  // namespace spbench::hooi
