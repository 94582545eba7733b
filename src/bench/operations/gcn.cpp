// `--op gcn`, where a call is one GraphSAGE layer, forwards and backwards.
#include "bench/operations/gcn.hpp"

#include "algorithms/gcn/transposer.hpp"
#include "base/unsupported.hpp"
#include "bench/check/layer_check.hpp"
#include "bench/measure/preparation.hpp"
#include "bench/measure/workload.hpp"
#include "kernels/primitives/spmm/spmm.hpp"

namespace spbench {

namespace gcn {
namespace {

/// The parts of a layer that get a record each, in the order of those records.
enum class Step { lookup, transpose, sparse, dense, bias, relu, mask, reduce };

Choices<Step> choices(Step /*tag*/) {
  return {{"lookup", Step::lookup}, {"transpose", Step::transpose}, {"sparse", Step::sparse},
          {"dense", Step::dense},   {"bias", Step::bias},           {"relu", Step::relu},
          {"mask", Step::mask},     {"reduce", Step::reduce}};
}

CheckResult in_step(Step step, CheckResult verdict) {
  if (verdict.fault)
    verdict.fault = fmt::format("in the {} step, {}", name_of(step), *verdict.fault);
  return verdict;
}

CheckResult as_verdict(double error) {
  if (error <= 1) return {error, 0, std::nullopt};
  return {error, 0, "its result does not match the one computed from its inputs"};
}

template <class T>
class LayerWorkload : public Workload {
 public:
  explicit LayerWorkload(Preparation& preparation)
      : preparation_(preparation), problem_(preparation.problem()) {
    preparation.time_packing([&] { build_graph(); });
    try {
      forward_.emplace(preparation.prepare(graph_->adjacency)->kernel());
      backward_.emplace(preparation.prepare(transposed_, "backward:")->kernel());
    } catch (const FailedProbe& failure) {
      throw FailedProbe{in_step(Step::sparse, failure.verdict)};
    }
    require_room();
    features_.emplace(OperandSlot(graph_->all_vertices, problem_.k), 0, problem_.dtype);
    const Team team = preparation.threads().pin();
    preparation.time_assembly([&] {
      layer_.emplace(*graph_, problem_, seed());
      poison(team);
    });
    list_stages();
  }

  void write_operands(const Team& team) override {
    features_->write(preparation_.bench.operands, team);
    layer_->set_features(
        {features_->plain().as<T>(), graph_->all_vertices.count, problem_.k, false, problem_.k});
  }

  Cost measure_cost(LimitTimer& limits, const Team& /*team*/) override {
    Cost whole{.steps = std::vector<Cost>(choices(Step{}).size())};
    for (const StageFacts& stage : stages_) {
      const Cost cost = cost_of(stage.traffic, limits);
      whole.steps[static_cast<std::size_t>(stage.step)] += cost;
      if (stage.step != Step::transpose) whole += cost;
    }
    return whole;
  }

  void poison(const Team& team) final {
    layer_->poison();
    transposer_->poison();
    forward_->poison(team, layer_->output[neighbours].bytes);
    backward_->poison(team, layer_->pulled.bytes);
  }

  // The backward product reads a transpose that was packed once, so the layer needs no other. The
  // one that is timed comes last, so that it evicts nothing between two of the layer's stages.
  CallTimes time_calls(Index calls, const Team& /*team*/) override {
    StepClock clock(choices(Step{}).size());
    const OnStage end_stage = [&](Stage stage) {
      clock.end(stages_[static_cast<std::size_t>(stage)].step);
    };
    for (Index call = 0; call < calls; ++call) {
      layer_->run(*forward_, *backward_, end_stage);
      transposer_->run();
      clock.end(Step::transpose, false);
    }
    return clock.batch();
  }

  // It makes one more call, on poisoned arrays. A stage is checked as late as its arrays last,
  // which also shows if a later kernel has changed its operand.
  Checked check() override {
    Checked checked{.verdict = {}, .step_errors = std::vector<double>(choices(Step{}).size())};
    std::size_t done = 0;
    const auto check_up_to = [&](std::size_t end) {
      for (; done < end && !checked.verdict.fault; ++done) {
        const StageFacts& stage = stages_[done];
        const CheckResult verdict = in_step(stage.step, stage.check());
        double& error = checked.step_errors[static_cast<std::size_t>(stage.step)];
        error = std::max(error, verdict.error);
        checked.verdict.include(verdict);
      }
    };
    const CaseThreads& threads = preparation_.threads();
    std::optional<Team> team(std::in_place, threads.count, threads.binding);
    poison(*team);
    layer_->run(*forward_, *backward_, [&](Stage stage) {
      // The bias and the rectifier overwrite the output.
      if (stage != Stage::aggregate && stage != Stage::add_bias && stage != Stage::rectify) return;
      team.reset();
      check_up_to(static_cast<std::size_t>(stage) + 1);
      if (stage != Stage::rectify) LayerCheck<T>(*layer_, problem_.threads).remember_output();
      team.emplace(threads.count, threads.binding);
    });
    transposer_->run();
    team.reset();
    check_up_to(stages_.size());

    double& checksum = checked.verdict.checksum = checked.verdict.fault ? NAN : 0;
    for (Dense<T>& half : layer_->output) {
      const T* first = half.view().first;
      checksum = std::accumulate(first, first + half.rows * half.columns, checksum);
    }
    return checked;
  }

  CaseResult result() const override {
    const Index k = problem_.k;
    const auto read = [this, k](Range range, Numbers& numbers) {
      numbers.resize(range.size());
      for (Index i = range.begin; i < range.end; ++i)
        numbers.values[i - range.begin] = layer_->output[i / k % 2].view().at(i / k / 2, i % k);
    };
    return {{dense_entries(graph_->sampled_vertices, 2 * k, read)}};
  }

 private:
  struct StageFacts {
    Step step;
    std::function<CheckResult()> check;
    Traffic traffic;
  };

  std::uint64_t seed() const { return preparation_.bench.options.seed; }

  // The features are filled in a copy of their own.
  void require_room() const {
    preparation_.require_memory(Layer<T>::bytes_needed(*graph_, problem_) +
                                static_cast<double>(graph_->all_vertices.count) *
                                    static_cast<double>(problem_.row_bytes()));
  }

  void build_graph() {
    const auto vertices = preparation_.which.setting<Index>("vertices");
    const Matrix& adjacency = graph_.emplace(preparation_.matrix, vertices, seed()).adjacency;
    if (problem_.result_by_columns() && adjacency.rows.count > INT32_MAX) {
      throw Unsupported(
          "the graph has too many vertices for OpenBLAS, whose strides are 32-bit integers");
    }
    require_room();
    {
      const Team team = preparation_.threads().pin();
      transposer_.emplace(adjacency, problem_, team).run();
    }
    transposed_ = transposer_->result();
    if (vertices)
      preparation_.describe(
          fmt::format("vertices={} edges={}", adjacency.rows.count, adjacency.nnz()));
    preparation_.describe("blas=" + Blas::instance().core());
  }

  StageFacts dense_stage(Step step, double (LayerCheck<T>::*own_check)(), Traffic traffic,
                         double flops = 0) {
    traffic.flops = flops;
    return {step,
            [this, own_check] {
              return as_verdict((LayerCheck<T>(*layer_, problem_.threads).*own_check)());
            },
            std::move(traffic)};
  }

  StageFacts sparse_stage(const Kernel& kernel, Dense<T>& operand, Dense<T>& product) const {
    const auto own_check = [&, this] {
      Dense<T> by_rows(operand.rows, problem_.k);
      by_rows.view().for_each({0, operand.rows}, [target = by_rows.view(), found = operand.view()](
                                                     Index position, Index row, Index column) {
        target.first[position] = found.at(row, column);
      });
      return check_call(kernel.primitive(),
                        {kernel.input, problem_, {&by_rows.bytes}, Strictness::rounding},
                        {product.bytes, {product.rows, problem_.k, product.by_columns}});
    };
    return {Step::sparse, own_check,
            traffic_of(kernel, {operand.bytes.span()}, product.bytes.span())};
  }

  /// In the order of Stage, and then the transpose.
  void list_stages() {
    using Checks = LayerCheck<T>;
    Layer<T>& layer = *layer_;
    const auto x = layer.features.bytes.span();
    const std::vector h{layer.output[self].bytes.span(), layer.output[neighbours].bytes.span()};
    const std::vector g{layer.gradient[self].bytes.span(), layer.gradient[neighbours].bytes.span()};
    const auto outputs = 2 * static_cast<double>(layer.size * layer.k);
    const double two_products = 2 * outputs * static_cast<double>(layer.k);
    stages_ = {dense_stage(Step::lookup, &Checks::look_up,
                           {{layer.all_features.bytes.span().first(x.size())}, {x}}),
               dense_stage(Step::dense, &Checks::project,
                           {{x}, {h[self], layer.projected.bytes.span()}}, two_products),
               sparse_stage(forward_->kernel(), layer.projected, layer.output[neighbours]),
               dense_stage(Step::bias, &Checks::add_bias, {h, h}, outputs),
               dense_stage(Step::relu, &Checks::rectify, {h, h}),
               dense_stage(Step::mask, &Checks::mask, {h, g}),
               sparse_stage(backward_->kernel(), layer.gradient[neighbours], layer.pulled),
               dense_stage(Step::dense, &Checks::project_back,
                           {{x, g[self], layer.pulled.bytes.span()},
                            {layer.features_gradient.bytes.span()}},
                           2 * two_products),
               dense_stage(Step::reduce, &Checks::reduce, {g, {}}, outputs),
               {Step::transpose,
                [this] { return as_verdict(transposer_->is_right() ? 0 : HUGE_VALF); },
                {contents_read(transposer_->source()), transposer_->written()}}};
  }

  const Blas::OneThreadEach blas_threads_;
  Preparation& preparation_;
  const Problem& problem_;
  std::optional<Subgraph> graph_;
  std::optional<Transposer> transposer_;
  Matrix transposed_;
  std::optional<DenseOperand> features_;
  mutable std::optional<Layer<T>> layer_;  ///< Even reading it takes a View, which can write.
  std::optional<PlainProduct> forward_;
  std::optional<PlainProduct> backward_;
  std::vector<StageFacts> stages_;
};

std::unique_ptr<Workload> make_layer_workload(Preparation& preparation) {
  const Matrix& matrix = preparation.matrix;
  const Problem& problem = preparation.problem();
  if (const auto reason = why_not_square(matrix))
    throw Unsupported("gcn needs a square matrix, and " + *reason);
  require_floating_point("gcn", matrix, problem.dtype);
  if (const auto value = find_value(matrix.values, [](double v) { return !std::isfinite(v); }))
    throw Unsupported(
        fmt::format("a layer cannot take the value {}{}", *value, advice_on_values()));
  if (matrix.rows.count == 0) throw Unsupported("the graph has no vertex with an entry");
  Blas::instance().require_threads(problem.threads);
  require_values_to_fit(problem.dtype, matrix);
  if (problem.dtype == Dtype::f32) return std::make_unique<LayerWorkload<float>>(preparation);
  return std::make_unique<LayerWorkload<double>>(preparation);
}

}  // namespace
}  // namespace gcn

Operation gcn_operation() {
  return {.id = Op::gcn,
          .name = "gcn",
          .primitive = &spmm_primitive(),
          .make_workload = gcn::make_layer_workload,
          .steps = names_of_choices<gcn::Step>(),
          .has_step_records = true,
          .own_operand = [](const Matrix& matrix, const Problem& problem) {
            return OperandSlot(matrix.rows, problem.k);
          }};
}

}  // namespace spbench
