// What CP, CP-APR and Tucker have in common: they update one factor after another, from a start,
// until they have run their iterations or have converged.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <string_view>
#include <vector>

#include "algorithms/blas.hpp"
#include "algorithms/factors.hpp"
#include "base/choices.hpp"
#include "base/system/memory.hpp"
#include "base/system/processes.hpp"
#include "base/system/team.hpp"
#include "base/unsupported.hpp"
#include "data/dense/operand.hpp"
#include "data/dense/result_entries.hpp"
#include "data/tensor/coo_tensor.hpp"
#include "data/tensor/matrix.hpp"
#include "kernels/formats/packed.hpp"
#include "kernels/formats/problem.hpp"
#include "spbench/options.hpp"

namespace spbench {

struct MethodOptions {
  int iterations = 1;
  double tolerance = 0;
  int inner_iterations = 1;      ///< For CP-APR.
  bool is_non_negative = false;  ///< For CP.
};

/// It is told of each step of an iteration as that ends, by the step's number in its enumeration.
struct StepObserver {
  std::function<void(std::size_t)> on_step{};

  template <class Step>
  void operator()(Step step) const {
    if (on_step) on_step(static_cast<std::size_t>(step));
  }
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

/// Throws Unsupported if the values, or this machine's BLAS, rule out the decomposition of this
/// name.
void refuse_to_decompose(std::string_view name, const Matrix& matrix);

/// The sum of the squares of the tensor's values, as the type rounds them. Throws Unsupported if no
/// fit can be measured against it.
double square_of(const CooTensor& tensor, Dtype dtype, const Processes& processes);

/// The functions that change it need a Team of the problem's size alive.
class Decomposition {
 public:
  /// With its Factors.
  static double bytes_needed(const SparseInput& input, const Problem& problem);

  /// A method may hide this, to throw Unsupported for values that only it cannot fit.
  static void refuse_unfit(const Matrix& /*matrix*/) {}

  /// The factors must outlive the object. Throws Unsupported for a tensor whose norm is 0.
  Decomposition(Factors& own_factors, MethodOptions own_options);
  virtual ~Decomposition() = default;

  /// Operand m is the start of factor m. Throws Unsupported.
  void start_from(const OperandSource& source, const Team& team);
  /// From the start to the last iteration.
  void run();

  // The same, an iteration at a time.
  void restart();
  void iterate(const StepObserver& end_step = {});
  /// It is also true before the first `restart`.
  bool is_finished() const;

  /// The objective after each iteration, which is the fit unless the method says otherwise.
  const std::vector<double>& history() const { return history_; }
  /// Its parts read the owned rows of the factors.
  virtual CaseResult model() const = 0;

  Factors& factors;
  const MethodOptions options;
  const double tensor_square;  ///< The sum of the squares of its values.

 protected:
  /// Fills the owned rows of the factors.
  virtual void take_start(const OperandSource& source, const Team& team) = 0;
  /// Returns all but the factors to the start.
  virtual void reset() {}
  /// Updates every factor, and returns the objective.
  virtual double sweep(const StepObserver& end_step) = 0;
  virtual bool has_converged() const;

  [[noreturn]] void report_overflow(std::size_t mode) const {
    throw FactorOverflow(factors.problem.dtype, mode, history_.size() + 1);
  }

 private:
  const Blas::OneThreadEach blas_threads_;
  std::vector<Bytes> start_;
  bool has_begun_ = false;
  std::vector<double> history_;
};

}  // namespace spbench
