#include "ops/gcn/gcn.hpp"

#include <cmath>

#include "ops/blas.hpp"
#include "ops/gcn/layer_workload.hpp"
#include "ops/gcn/step.hpp"
#include "ops/spmm/spmm.hpp"
#include "tensor/vertices.hpp"

namespace spbench {
namespace {

OperationFacts gcn_facts() {
  OperationFacts facts{.id = Op::gcn, .name = "gcn", .has_width = true};
  facts.options.push_back(
      option("vertices", SPBENCH_OPTION_FIELD(vertices), "N",
             "For gcn: run on a random sample of N of the graph's vertices [all vertices]")
          .requiring([](const RunOptions& run) { return run.vertices.value_or(1) >= 1; },
                     "must be at least 1"));
  for (const auto& step : choices(gcn::Step{})) facts.steps.push_back(step.name);
  return facts;
}

void refuse_unfit_graph(const Matrix& matrix, const Problem& problem) {
  if (const auto reason = why_not_square(matrix))
    throw Unsupported("gcn needs a square matrix, and " + *reason);
  if (is_integer(problem.dtype) || is_complex(problem.dtype)) {
    throw Unsupported(
        fmt::format("gcn runs in f64 and f32 only{}",
                    matrix.is_complex ? "; '--values ones' replaces every value with 1" : ""));
  }
  if (const auto value = find_value(matrix.values, [](double v) { return !std::isfinite(v); })) {
    throw Unsupported(fmt::format(
        "a layer cannot take the value {}; '--values ones' replaces every value with 1", *value));
  }
  if (matrix.rows.count == 0) throw Unsupported("the graph has no vertex with an entry");
}

class GraphLayer : public Operation {
 public:
  GraphLayer() : Operation(gcn_facts()) {}

  std::optional<Variant> own_entry(const Variant& variant) const override {
    if (variant.device != Device::cpu) return std::nullopt;
    return spmm_operation().entry_for(variant);
  }

  std::vector<NeededLibrary> libraries() const override { return {Blas::as_needed()}; }

  /// A layer makes its sparse products' operands itself.
  void normalize(Problem& problem) const override { problem.transposes_operand = false; }

  /// The one operand is the features.
  void check_operands(const OperandSource& source, const Matrix& matrix,
                      const Problem& problem) const override {
    source.check_shapes(std::vector{OperandSlot(matrix.rows, problem.k)});
  }

  std::unique_ptr<Workload> make_workload(const CaseContext& context) const override {
    refuse_unfit_graph(context.matrix, context.problem);
    Blas::instance().require_threads(context.problem.threads);
    return gcn::make_layer_workload(context);
  }
};

}  // namespace

const Operation& gcn_operation() {
  static const GraphLayer operation;
  return operation;
}

}  // namespace spbench
