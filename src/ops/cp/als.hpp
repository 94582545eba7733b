// The iteration of CP-ALS.
//
// The solves do not depend on the scale of the factors' columns. So columns are scaled only to keep
// their numbers in range: at the start and in the first iteration, by powers of two, which round
// nothing. The model's weights hold the rest of its scale.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "ops/blas.hpp"
#include "ops/cp/factor_update.hpp"
#include "ops/mttkrp/tensor_workload.hpp"

namespace spbench::als {

enum Step : std::size_t { mttkrp_step, invert_step, update_step, fit_step };
inline constexpr std::array step_names{"mttkrp", "invert", "update", "fit"};
using StepTimes = std::array<double, step_names.size()>;

class Als : public TensorWorkload {
 public:
  explicit Als(const CaseContext& context);

  /// Sets the starting factors.
  void write_operands(const OperandSource& source, const Team& team) final;

 protected:
  /// If so, the next iteration needs a `restart`.
  bool is_finished() const { return is_finished_; }
  int iterations_done() const { return iterations_done_; }
  double fit() const { return fit_; }
  double tensor_square() const { return tensor_square_; }
  const std::vector<double>& weights() const { return weights_; }

  void restart();
  /// Adds each step's milliseconds to `times`.
  void iterate(StepTimes& times);
  void sum_over_ranks(Buffer<double>& numbers);

 private:
  int copies_of_factors() const final { return 2; }

  void measure_tensor();
  double magnitude_of(std::span<const std::byte> matrix) const;
  std::vector<double> normalize(std::size_t mode, Gram& gram) const;
  Gram starting_gram(std::size_t mode, const OperandSource& source, const Team& team);
  double update(std::size_t mode, Gram inverse);
  [[noreturn]] void blame_kernel_or_overflow(std::size_t mode);
  [[noreturn]] void refuse_overflow() const;

  const Blas::OneThreadEach blas_threads_;
  Index k_;
  std::unique_ptr<FactorUpdate> update_;
  double tensor_square_ = 0;
  std::vector<Bytes> start_factors_;
  std::vector<Gram> start_grams_;
  std::vector<Gram> grams_;
  std::vector<double> weights_;
  double fit_ = 0;
  int iterations_done_ = 0;
  bool is_finished_ = true;
};

}  // namespace spbench::als
