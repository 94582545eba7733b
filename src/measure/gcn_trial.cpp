// A graph-network layer as a case. Its steps are timed inside the same calls as the whole, so each
// finds the caches as the one before left them.
#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "base/stopwatch.hpp"
#include "check/check.hpp"
#include "measure/trial.hpp"
#include "ops/gcn/layer_check.hpp"
#include "ops/gcn/step.hpp"
#include "ops/gcn/transposer.hpp"
#include "system/on_threads.hpp"
#include "tensor/vertices.hpp"

namespace spbench {
namespace {

using gcn::neighbours;
using gcn::self;
using gcn::Step;

/// A step, or its forward or backward part.
struct Stage {
  Step step;
  std::function<void()> run;
  std::function<CheckResult()> check;
  Traffic traffic;
  double operations = 0;
  bool is_in_place = false;
};

struct StepOutcome {
  std::vector<double> batches_ms;  ///< For each batch of calls, sampled or not.
  double operations = 0;
  Index bytes = 0;
  double limit_ms = 0;
  double error = 0;
};

CheckResult as_verdict(double error) {
  if (error <= 1) return {error, 0, std::nullopt};
  return {error, 0, "its result is not what its inputs give"};
}

Case as_spmm(Case which) {
  which.problem.op = Op::spmm;
  return which;
}

template <class T>
class GcnTrial : public Trial {
 public:
  GcnTrial(const Bench& on_bench, const Matrix& source, const Case& which, Record& into)
      : Trial(on_bench, source, which, into),
        forward_{{as_spmm(which)}},
        backward_{{as_spmm(which), "backward:"}} {}

  void run(bool /*is_repeat*/) override {
    pack_both_ways();
    for (Product* product : {&forward_, &backward_}) compile(product->kernel);
    assemble_layer();
    for (Product* product : {&forward_, &backward_}) prepare(product->kernel);
    fill_features();
    stages_ = list_stages();
    unpin_if_it_varies_the_team([&](const Team& /*team*/) { time_calls(1); });
    measure();
  }

  void release_kernels() override {
    for (Product* product : {&forward_, &backward_}) product->kernel.routine.reset();
  }

  EntryView result() const override {
    const Index k = problem.k;
    return dense_entries(graph_->sampled_vertices, 2 * k, [this, k](Range range, Numbers& numbers) {
      numbers.resize(range.size());
      for (Index i = range.begin; i < range.end; ++i)
        numbers.values[i - range.begin] = layer_->output[i / k % 2].view().at(i / k / 2, i % k);
    });
  }

  void record_steps(std::span<Record> steps) const override {
    const Index calls = record.calls_per_sample.value_or(1);
    for (const auto& [step, outcome] : outcomes_) {
      Record& own = steps[static_cast<std::size_t>(step)];
      Samples samples{{}, calls};
      for (const double ms : std::span(outcome.batches_ms).last(record.samples_ms.size()))
        samples.ms.push_back(ms / static_cast<double>(calls));
      record_times(std::move(samples), outcome.operations, outcome.bytes, own);
      if (outcome.operations == 0) own.gflops.reset();
      own.limit_ms = outcome.limit_ms;
      own.error = outcome.error;
      own.checksum.reset();
    }
  }

 private:
  /// One of the two sparse products.
  struct Product {
    LoadedKernel kernel;
    DenseForm form{};
    Bytes own_result{};  ///< For a format that leaves empty rows out of its result.
  };

  void pack_both_ways() {
    const Stopwatch time;
    graph_.emplace(matrix, bench.options.vertices, bench.options.seed);
    const Matrix& adjacency = graph_->adjacency;
    if (problem.result_by_columns() && adjacency.rows.count > INT32_MAX)
      throw Unsupported("OpenBLAS cannot step over a column of that many vertices");
    // The features are filled in a copy of their own.
    const double layer_bytes =
        gcn::Layer<T>::bytes_needed(*graph_, problem) +
        static_cast<double>(graph_->all_vertices.count) * static_cast<double>(problem.row_bytes());
    memory::require(layer_bytes, "the case");
    {
      const Team team = pin_team();
      transposer_.emplace(adjacency, problem, team);
      transposer_->run();
    }
    transposed_ = transposer_->result();
    add_time(record.pack_ms, time.elapsed_ms());
    if (bench.options.vertices)
      add_detail(fmt::format("vertices={} edges={}", adjacency.rows.count, adjacency.nnz()));
    const auto require_room = [&](const PackedMatrix& /*plan*/, double bytes) {
      memory::require(layer_bytes + bytes, "the case");
    };
    pack(forward_.kernel, adjacency, require_room);
    pack(backward_.kernel, transposed_, require_room);
    add_detail("blas=" + gcn::Blas::instance().core());
  }

  void assemble_layer() {
    {
      const Team team = pin_team();
      const Stopwatch time;
      layer_ = std::make_unique<gcn::Layer<T>>(*graph_, problem, bench.options.seed);
      layer_->poison();
      add_time(record.assemble_ms, time.elapsed_ms());
    }
    check_.emplace(*layer_, problem.threads);
    const auto connect = [&](Product& product, gcn::Dense<T>& operand, gcn::Dense<T>& result) {
      const bool has_every_row =
          product.kernel.packed->workspace().result_rows == static_cast<double>(result.rows);
      assemble(product.kernel, operand.bytes, has_every_row ? result.bytes : product.own_result);
      product.form = has_every_row ? DenseForm{} : result_form(*product.kernel.packed);
    };
    connect(forward_, layer_->projected, layer_->output[neighbours]);
    connect(backward_, layer_->gradient[neighbours], layer_->pulled);
  }

  void fill_features() {
    const Team team = pin_team();
    const Stopwatch time;
    gcn::Dense<T> rows(graph_->all_vertices.count, problem.k);
    bench.operand.write({graph_->all_vertices, problem.k}, problem, team, rows.bytes);
    layer_->set_features(rows.view());
    record.operand_ms = time.elapsed_ms();
  }

  Stage sparse_stage(Product& product, gcn::Dense<T>& operand, gcn::Dense<T>& result) {
    const auto call = [&] {
      product.kernel.executor->time_calls(1);
      if (product.form.row_map.empty()) return;
      on_threads(problem.threads, [&, target = result.view()](int part) {
        target.for_each(share(target.rows, static_cast<Index>(part), problem.parts()),
                        [&](Index position, Index row, Index column) {
                          const Index place = product.form.position(row, column);
                          target.first[position] =
                              place == nowhere ? 0 : product.own_result.template as<T>()[place];
                        });
      });
    };
    const Matrix& source = product.kernel.packed->matrix();
    const auto check = [&] {
      gcn::Dense<T> by_rows(operand.rows, problem.k);
      by_rows.view().for_each({0, operand.rows}, [target = by_rows.view(), found = operand.view()](
                                                     Index position, Index row, Index column) {
        target.first[position] = found.at(row, column);
      });
      return check_result(source, problem.dtype, by_rows.bytes,
                          {result.bytes, {result.rows, problem.k, result.by_columns}},
                          Strictness::rounding);
    };
    Traffic traffic = matrix_traffic(*product.kernel.packed);
    traffic.read.push_back(
        operand.bytes.span().first(std::min(operand.rows, source.nnz()) * problem.row_bytes()));
    traffic.written.push_back(result.bytes.span());
    return {Step::sparse, call, check, traffic, product_operations(source, problem)};
  }

  std::vector<Stage> list_stages() {
    using Layer = gcn::Layer<T>;
    using Check = gcn::LayerCheck<T>;
    Layer& layer = *layer_;
    const auto stage = [&](Step step, void (Layer::*call)(), double (Check::*check)(),
                           Traffic traffic, double operations = 0) {
      return Stage{step,
                   [&layer, call] { (layer.*call)(); },
                   [this, check] { return as_verdict((*check_.*check)()); },
                   std::move(traffic),
                   operations,
                   step == Step::bias || step == Step::relu};
    };
    const auto x = layer.features.bytes.span();
    const std::vector h{layer.output[self].bytes.span(), layer.output[neighbours].bytes.span()};
    const std::vector g{layer.gradient[self].bytes.span(), layer.gradient[neighbours].bytes.span()};
    const auto outputs = 2 * static_cast<double>(layer.size * layer.k);
    const double two_products = 2 * outputs * static_cast<double>(layer.k);
    const auto transposed_rightly = [&] {
      return as_verdict(transposer_->is_right() ? 0 : HUGE_VALF);
    };
    return {stage(Step::lookup, &Layer::look_up, &Check::look_up,
                  {{layer.all_features.bytes.span().first(x.size())}, {x}}),
            {Step::transpose,
             [&] { transposer_->run(); },
             transposed_rightly,
             {matrix_traffic(transposer_->source()).read, transposer_->written()}},
            stage(Step::dense, &Layer::project, &Check::project,
                  {{x}, {h[self], layer.projected.bytes.span()}}, two_products),
            sparse_stage(forward_, layer.projected, layer.output[neighbours]),
            stage(Step::bias, &Layer::add_bias, &Check::add_bias, {h, h}, outputs),
            stage(Step::relu, &Layer::rectify, &Check::rectify, {h, h}),
            stage(Step::mask, &Layer::mask, &Check::mask, {h, g}),
            sparse_stage(backward_, layer.gradient[neighbours], layer.pulled),
            stage(Step::dense, &Layer::project_back, &Check::project_back,
                  {{x, g[self], layer.pulled.bytes.span()}, {layer.features_gradient.bytes.span()}},
                  2 * two_products),
            stage(Step::reduce, &Layer::reduce, &Check::reduce, {g, {}}, outputs)};
  }

  double time_calls(Index calls) {
    std::vector<double> stage_ms(stages_.size());
    const Stopwatch time;
    double elapsed = 0;
    for (Index call = 0; call < calls; ++call) {
      for (std::size_t i = 0; i < stages_.size(); ++i) {
        stages_[i].run();
        const double earlier = std::exchange(elapsed, time.elapsed_ms());
        stage_ms[i] += elapsed - earlier;
      }
    }
    std::map<Step, double> step_ms;
    for (std::size_t i = 0; i < stages_.size(); ++i) step_ms[stages_[i].step] += stage_ms[i];
    for (const auto& [step, ms] : step_ms) outcomes_[step].batches_ms.push_back(ms);
    return elapsed;
  }

  void measure() {
    const SamplingOptions& sampling = bench.options.sampling;
    const Evict evict = evictor();
    Samples samples;
    {
      const Team team = pin_team();
      for (const Stage& stage : stages_) {
        StepOutcome& outcome = outcomes_[stage.step];
        outcome.operations += stage.operations;
        outcome.bytes += stage.traffic.bytes();
        outcome.limit_ms +=
            measure_streaming_limit(stage.traffic, problem.threads, sampling, evict);
      }
      samples = take_samples([&](Index calls) { return time_calls(calls); }, sampling, evict);
      warn_of_placement(team);
    }
    if (!passes_checked_call()) return;
    StepOutcome whole;
    for (const auto& [step, outcome] : outcomes_) {
      whole.operations += outcome.operations;
      whole.bytes += outcome.bytes;
      whole.limit_ms += outcome.limit_ms;
    }
    record.limit_ms = whole.limit_ms;
    record_times(std::move(samples), whole.operations, whole.bytes, record);
    double sum = 0;
    for (gcn::Dense<T>& half : layer_->output)
      sum = std::accumulate(half.view().first, half.view().first + half.rows * half.columns, sum);
    if (std::isfinite(sum)) record.checksum = sum;
  }

  /// One more call, on poisoned arrays. A stage is checked as late as its arrays last, which also
  /// shows if a later kernel has changed its operand.
  bool passes_checked_call() {
    {
      const Team team = pin_team();
      layer_->poison();
      transposer_->poison();
      for (Product* product : {&forward_, &backward_}) product->kernel.executor->poison(team);
    }
    std::size_t checked = 0;
    const auto passes_up_to = [&](std::size_t end) {
      while (checked < end && passes(stages_[checked])) ++checked;
      return checked == end;
    };
    for (std::size_t i = 0; i < stages_.size(); ++i) {
      if (stages_[i].is_in_place || (i > 0 && stages_[i - 1].is_in_place)) {
        if (!passes_up_to(i)) return false;
      }
      if (stages_[i].is_in_place) check_->remember_output();
      const Team team = pin_team();
      stages_[i].run();
    }
    return passes_up_to(stages_.size());
  }

  bool passes(const Stage& stage) {
    const CheckResult verdict = stage.check();
    double& error = outcomes_[stage.step].error;
    error = std::max(error, verdict.error);
    record.error = std::max(record.error.value_or(0), error);
    if (verdict.fault)
      reject(fmt::format("in the {} step, {}", name_of(stage.step), *verdict.fault));
    return !verdict.fault;
  }

  std::optional<gcn::Subgraph> graph_;
  std::optional<gcn::Transposer> transposer_;
  Matrix transposed_;
  std::unique_ptr<gcn::Layer<T>> layer_;
  std::optional<gcn::LayerCheck<T>> check_;
  Product forward_;
  Product backward_;
  std::vector<Stage> stages_;
  std::map<Step, StepOutcome> outcomes_;
};

}  // namespace

std::unique_ptr<Trial> make_gcn_trial(const Bench& bench, const Matrix& matrix, const Case& which,
                                      Record& record) {
  const Problem& problem = which.problem;
  if (const auto reason = why_not_square(matrix))
    throw Unsupported("gcn needs a square matrix, and " + *reason);
  if (is_integer(problem.dtype) || is_complex(problem.dtype)) {
    throw Unsupported(
        fmt::format("gcn runs in f64 and f32 only{}",
                    matrix.is_complex ? "; --values ones runs the pattern alone" : ""));
  }
  require_values_to_fit(problem.dtype, matrix);
  if (const auto value = find_value(matrix.values, [](double v) { return !std::isfinite(v); })) {
    throw Unsupported(fmt::format(
        "a layer cannot take the value {}; --values ones runs the pattern alone", *value));
  }
  if (matrix.rows.count == 0) throw Unsupported("the graph has no vertex with an entry");
  if (!gcn::Blas::instance().is_thread_safe() && problem.threads > 1) {
    throw Unsupported(
        "this OpenBLAS is built without locks, so only one thread may call it; install "
        "libopenblas0-pthread (Debian)");
  }
  if (problem.dtype == Dtype::f32)
    return std::make_unique<GcnTrial<float>>(bench, matrix, which, record);
  return std::make_unique<GcnTrial<double>>(bench, matrix, which, record);
}

}  // namespace spbench
