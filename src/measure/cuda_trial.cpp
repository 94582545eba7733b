// SpMV or SpMM on the GPU. The host packs, fills the operand and checks, on all its CPUs.
#include "backends/cuda/executor.hpp"
#include "backends/cuda/variants.hpp"
#include "base/stopwatch.hpp"
#include "dense/dense_operand.hpp"
#include "measure/trial.hpp"
#include "results/statistics.hpp"
#include "system/parallel.hpp"

namespace spbench {
namespace {

class CudaTrial : public Trial {
 public:
  using Trial::Trial;

  void run(bool is_repeat) override {
    pack_and_upload();
    const Stopwatch compile_time;
    record.compile_cached = executor_->compile();
    record.compile_ms = record.compile_cached.has_value() ? compile_time.elapsed_ms() : 0;
    operand_.emplace(matrix, problem, *packed_);
    output_ = Bytes(matrix.rows.count * problem.row_bytes());
    const Stopwatch assemble_time;
    executor_->assemble();
    record.assemble_ms = assemble_time.elapsed_ms();
    set_operand(*make_probe_operand());
    choose_algorithm();
    if (is_repeat || passes_probe()) measure();
  }

  void release_kernels() override { executor_.reset(); }
  EntryView result() const override { return product_entries(view()); }

 private:
  static Team host_team() { return {worker_count(), Binding::none}; }

  ResultView view() const { return {output_, result_form(*packed_)}; }

  void pack_and_upload() {
    const Team team = host_team();
    const Stopwatch plan_time;
    packed_ = cuda::plan(variant, matrix, problem, team);
    record.pack_ms = plan_time.elapsed_ms();
    executor_ = cuda::make_executor(variant, *packed_, bench.options);
    memory::require(packed_->bytes() + CaseOperand::bytes_needed(matrix, problem, *packed_) +
                        packed_->workspace().result_rows * static_cast<double>(problem.row_bytes()),
                    "the case");
    const Stopwatch time;
    packed_->pack(team);
    executor_->upload_matrix();
    add_time(record.pack_ms, time.elapsed_ms());
    describe(*packed_);
  }

  void set_operand(const Operand& source) {
    operand_->write(source, host_team());
    executor_->upload_operand(operand_->stored());
  }

  Samples sample(const TimeCalls& time_calls, const SamplingOptions& sampling) const {
    const Evict evict = [&] { return executor_->evict(); };
    return take_samples(time_calls, sampling, sampling.cold ? evict : Evict());
  }

  Samples sample_calls(const SamplingOptions& sampling) const {
    return sample([&](Index calls) { return executor_->time_calls(calls); }, sampling);
  }

  /// Each is tried in the case's own state of the cache. Only the winner's analysis is charged.
  void choose_algorithm() {
    SamplingOptions brief = limit_sampling(bench.options.sampling);
    brief.warmup_calls = 1;
    std::multimap<double, std::string> by_time;
    std::exception_ptr refusal;
    for (const std::string& algorithm : executor_->algorithms()) {
      try {
        executor_->prepare(algorithm);
        by_time.emplace(summarize(sample_calls(brief).ms).median, algorithm);
      } catch (const Unsupported&) {
        refusal = std::current_exception();
      } catch (const ResourceError&) {
        refusal = std::current_exception();
      }
    }
    if (by_time.empty() && refusal) std::rethrow_exception(refusal);
    if (by_time.empty()) return;
    const Stopwatch time;
    executor_->prepare(by_time.begin()->second);
    add_time(record.pack_ms, time.elapsed_ms());
    add_detail("algorithm=" + by_time.begin()->second);
  }

  bool passes_probe() {
    executor_->poison();
    executor_->time_calls(1);
    return passes(Strictness::exact_integers);
  }

  void measure() {
    const SamplingOptions& sampling = bench.options.sampling;
    const Stopwatch operand_time;
    set_operand(bench.operand);
    record.operand_ms = operand_time.elapsed_ms();
    const Index operand_bytes = std::min(matrix.columns.count, matrix.nnz()) * problem.row_bytes();
    const Samples limit =
        sample([&](Index calls) { return executor_->time_streaming(calls, operand_bytes); },
               limit_sampling(sampling));
    executor_->poison();
    Samples samples = sample_calls(sampling);
    if (!passes(Strictness::rounding)) return;
    record.limit_ms = summarize(limit.ms).median;
    record_times(std::move(samples), product_operations(matrix, problem),
                 matrix_traffic(*packed_).bytes() + operand_bytes + output_.size(), record);
  }

  bool passes(Strictness strictness) {
    executor_->download_result(output_);
    return accept(check_result(matrix, problem.dtype, operand_->plain(), view(), strictness),
                  strictness);
  }

  std::unique_ptr<cuda::GpuMatrix> packed_;
  std::unique_ptr<cuda::Executor> executor_;
  std::optional<CaseOperand> operand_;
  Bytes output_;
};

}  // namespace

std::unique_ptr<Trial> make_cuda_trial(const Bench& bench, const Matrix& matrix, const Case& which,
                                       Record& record) {
  require_values_to_fit(which.problem.dtype, matrix);
  return std::make_unique<CudaTrial>(bench, matrix, which, record);
}

}  // namespace spbench
