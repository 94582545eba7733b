#include "ops/gcn/layer_workload.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "dense/result_entries.hpp"
#include "ops/gcn/layer_check.hpp"
#include "ops/gcn/sparse_step.hpp"
#include "ops/gcn/step.hpp"
#include "ops/gcn/transposer.hpp"
#include "ops/pipeline.hpp"

namespace spbench::gcn {
namespace {

CheckResult as_verdict(double error) {
  if (error <= 1) return {error, 0, std::nullopt};
  return {error, 0, "its result does not match the one computed from its inputs"};
}

template <class T>
class LayerWorkload : public Pipeline {
 public:
  explicit LayerWorkload(const CaseContext& context)
      : Pipeline(choices(Step{}).size()), context_(context), problem_(context.problem) {}

  std::string build() override {
    const RunOptions& options = context_.options;
    const Matrix& adjacency =
        graph_.emplace(context_.matrix, options.vertices, options.seed).adjacency;
    if (problem_.result_by_columns() && adjacency.rows.count > INT32_MAX)
      throw Unsupported(
          "the graph has too many vertices for OpenBLAS, whose strides are 32-bit integers");
    require_room(0);
    {
      const Team team = context_.threads.pin();
      transposer_.emplace(adjacency, problem_, team).run();
    }
    transposed_ = transposer_->result();
    kernels_ = {SparseKernel{&adjacency}, SparseKernel{&transposed_, "backward:"}};
    std::string blas = "blas=" + Blas::instance().core();
    if (!options.vertices) return blas;
    return fmt::format("vertices={} edges={} {}", adjacency.rows.count, adjacency.nnz(), blas);
  }

  std::span<SparseKernel> kernels() override { return kernels_; }
  void require_memory(const PackedMatrix& /*planned*/, double kernel_bytes) const override {
    require_room(kernel_bytes);
  }

  void allocate_operands() override {
    features_.emplace(OperandSlot(graph_->all_vertices, problem_.k), 0, problem_.dtype);
  }
  std::span<DenseOperand> operands() override { return {&*features_, 1}; }

  void assemble(const Team& team) override {
    layer_ = std::make_unique<Layer<T>>(*graph_, problem_, context_.options.seed);
    layer_->poison();
    check_.emplace(*layer_, problem_.threads);
    forward_.emplace(kernels_[0], layer_->projected, layer_->output[neighbours], team);
    backward_.emplace(kernels_[1], layer_->gradient[neighbours], layer_->pulled, team);
    list_stages();
  }

  void write_operands(const OperandSource& source, const Team& team) override {
    features_->write(source, team);
    layer_->set_features(
        {features_->plain().as<T>(), graph_->all_vertices.count, problem_.k, false, problem_.k});
  }

  void poison(const Team& team) override {
    layer_->poison();
    transposer_->poison();
    for (SparseKernel& kernel : kernels_) kernel.executor->poison(team);
  }

  CheckResult check(Trial trial) override {
    return trial.strictness == Strictness::exact_integers ? probe_sparse_steps()
                                                          : check_one_more_call();
  }

  CaseResult result(const Matrix& /*source*/) const override {
    const Index k = problem_.k;
    const auto read = [this, k](Range range, Numbers& numbers) {
      numbers.resize(range.size());
      for (Index i = range.begin; i < range.end; ++i)
        numbers.values[i - range.begin] = layer_->output[i / k % 2].view().at(i / k / 2, i % k);
    };
    return {{dense_entries(graph_->sampled_vertices, 2 * k, read)}};
  }

 private:
  using Check = std::function<CheckResult()>;

  void require_room(double kernel_bytes) const {
    // The features are filled in a copy of their own.
    const double bytes =
        kernel_bytes + Layer<T>::bytes_needed(*graph_, problem_) +
        static_cast<double>(graph_->all_vertices.count) * static_cast<double>(problem_.row_bytes());
    context_.references.make_room(bytes);
    memory::require(bytes, "the case");
  }

  void add(Step step, std::function<void()> run, Check own_check, Traffic traffic,
           double flops = 0) {
    add_stage({static_cast<std::size_t>(step), std::move(run), std::move(traffic), flops,
               step != Step::transpose});
    checks_.push_back(std::move(own_check));
  }

  void add_dense(Step step, void (Layer<T>::*run)(), double (LayerCheck<T>::*own_check)(),
                 Traffic traffic, double flops = 0) {
    add(
        step, [this, run] { (*layer_.*run)(); },
        [this, own_check] { return as_verdict((*check_.*own_check)()); }, std::move(traffic),
        flops);
  }

  void add_sparse(SparseStep<T>& step) {
    add(
        Step::sparse, [&step] { step.run(); }, [&step] { return step.check(Strictness::rounding); },
        step.traffic(), step.flops());
  }

  void list_stages() {
    using Run = Layer<T>;
    using Checks = LayerCheck<T>;
    Layer<T>& layer = *layer_;
    const auto x = layer.features.bytes.span();
    const std::vector h{layer.output[self].bytes.span(), layer.output[neighbours].bytes.span()};
    const std::vector g{layer.gradient[self].bytes.span(), layer.gradient[neighbours].bytes.span()};
    const auto outputs = 2 * static_cast<double>(layer.size * layer.k);
    const double two_products = 2 * outputs * static_cast<double>(layer.k);
    add_dense(Step::lookup, &Run::look_up, &Checks::look_up,
              {{layer.all_features.bytes.span().first(x.size())}, {x}});
    add_dense(Step::dense, &Run::project, &Checks::project,
              {{x}, {h[self], layer.projected.bytes.span()}}, two_products);
    add_sparse(*forward_);
    add_dense(Step::bias, &Run::add_bias, &Checks::add_bias, {h, h}, outputs);
    add_dense(Step::relu, &Run::rectify, &Checks::rectify, {h, h});
    add_dense(Step::mask, &Run::mask, &Checks::mask, {h, g});
    add_sparse(*backward_);
    add_dense(Step::dense, &Run::project_back, &Checks::project_back,
              {{x, g[self], layer.pulled.bytes.span()}, {layer.features_gradient.bytes.span()}},
              2 * two_products);
    add_dense(Step::reduce, &Run::reduce, &Checks::reduce, {g, {}}, outputs);
    // The backward product reads a transpose that was packed once, so the layer does not need this
    // one. It comes last, so that it evicts nothing between two of the layer's stages.
    add(
        Step::transpose, [this] { transposer_->run(); },
        [this] { return as_verdict(transposer_->is_right() ? 0 : HUGE_VALF); },
        {matrix_traffic(transposer_->source()).read, transposer_->written()});
  }

  /// Whole features give the sparse steps no whole operands, so each is probed by itself.
  CheckResult probe_sparse_steps() {
    CheckResult verdict;
    for (SparseStep<T>* step : {&*forward_, &*backward_}) {
      step->run_on_probe(probe_operands(), context_.threads.pin());
      verdict = step->check(Strictness::exact_integers);
      for (const auto& probe : step->sparse_probes()) {
        if (verdict.fault) break;
        step->run_on_probe(*probe, context_.threads.pin());
        verdict = step->check(Strictness::sparse);
      }
      if (verdict.fault) return in_step(Step::sparse, verdict);
    }
    return verdict;
  }

  static CheckResult in_step(Step step, CheckResult verdict) {
    verdict.fault = fmt::format("in the {} step, {}", name_of(step), verdict.fault.value_or(""));
    return verdict;
  }

  bool works_in_place(std::size_t stage) const {
    const auto step = static_cast<Step>(stages()[stage].step);
    return step == Step::bias || step == Step::relu;
  }

  /// The call is on poisoned arrays. A stage is checked as late as its arrays last, which also
  /// shows if a later kernel has changed its operand.
  CheckResult check_one_more_call() {
    poison(context_.threads.pin());
    CheckResult whole;
    std::size_t checked = 0;
    const auto passes_up_to = [&](std::size_t end) {
      for (; checked < end && !whole.fault; ++checked) {
        const std::size_t step = stages()[checked].step;
        const CheckResult verdict = checks_[checked]();
        note_error(step, verdict.error);
        whole.error = std::max(whole.error, verdict.error);
        if (verdict.fault)
          whole = in_step(static_cast<Step>(step), {whole.error, NAN, verdict.fault});
      }
      return !whole.fault;
    };
    for (std::size_t i = 0; i < stages().size(); ++i) {
      if ((works_in_place(i) || (i > 0 && works_in_place(i - 1))) && !passes_up_to(i)) return whole;
      if (works_in_place(i)) check_->remember_output();
      const Team team = context_.threads.pin();
      stages()[i].run();
    }
    if (!passes_up_to(stages().size())) return whole;
    for (Dense<T>& half : layer_->output) {
      const T* first = half.view().first;
      whole.checksum = std::accumulate(first, first + half.rows * half.columns, whole.checksum);
    }
    return whole;
  }

  const Blas::OneThreadEach blas_threads_;
  const CaseContext& context_;
  const Problem& problem_;
  std::optional<Subgraph> graph_;
  std::optional<Transposer> transposer_;
  Matrix transposed_;
  std::optional<DenseOperand> features_;
  std::unique_ptr<Layer<T>> layer_;
  std::optional<LayerCheck<T>> check_;
  std::array<SparseKernel, 2> kernels_;
  std::optional<SparseStep<T>> forward_;
  std::optional<SparseStep<T>> backward_;
  std::vector<Check> checks_;  ///< One for each stage.
};

}  // namespace

std::unique_ptr<Workload> make_layer_workload(const CaseContext& context) {
  if (context.problem.dtype == Dtype::f32) return std::make_unique<LayerWorkload<float>>(context);
  return std::make_unique<LayerWorkload<double>>(context);
}

}  // namespace spbench::gcn
