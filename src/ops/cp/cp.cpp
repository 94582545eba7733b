#include "ops/cp/cp.hpp"

#include <cmath>

#include "ops/blas.hpp"
#include "ops/cp/als_workload.hpp"
#include "ops/mttkrp/tensor_operation.hpp"

namespace spbench {
namespace {

std::vector<Option> cp_options() {
  return {
      option("iterations", SPBENCH_OPTION_FIELD(iterations), "N",
             fmt::format("For cp: stop after this many iterations [{}]", RunOptions().iterations))
          .requiring([](const RunOptions& run) { return run.iterations >= 1; },
                     "must be at least 1"),
      option("tolerance", SPBENCH_OPTION_FIELD(tolerance), "X",
             "For cp: stop early if an iteration changes the fit by less than this [0]")
          .requiring([](const RunOptions& run) { return run.tolerance >= 0; },
                     "must be a number, 0 or more")};
}

class CpDecomposition : public TensorOperation {
 public:
  CpDecomposition() : TensorOperation({.id = Op::cp, .name = "cp", .options = cp_options()}) {}

  std::vector<NeededLibrary> libraries() const override { return {Blas::as_needed()}; }

  // A factor's row for an empty slice is 0 once it has been updated, so it need not be stored.
  std::vector<Problem> variations(Problem problem, const RunOptions& run,
                                  std::size_t order) const override {
    problem = TensorOperation::variations(problem, run, order).front();
    problem.mode_compaction = Compaction::always;
    return {problem};
  }

  std::unique_ptr<Workload> make_workload(const CaseContext& context) const override {
    refuse_unfit(context);
    if (const auto value =
            find_value(context.matrix.values, [](double v) { return !std::isfinite(v); })) {
      throw Unsupported(fmt::format(
          "cp cannot fit the value {}; '--values ones' replaces every value with 1", *value));
    }
    Blas::instance().require_threads(context.problem.threads);
    return als::make_als_workload(context);
  }
};

}  // namespace

const Operation& cp_operation() {
  static const CpDecomposition operation;
  return operation;
}

}  // namespace spbench
