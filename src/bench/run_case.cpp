#include "bench/run_case.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/case_operand.hpp"
#include "bench/check.hpp"
#include "bench/cpu_executor.hpp"
#include "bench/streaming.hpp"
#include "core/stopwatch.hpp"
#include "core/system_memory.hpp"
#include "formats/load_routine.hpp"
#include "results/statistics.hpp"

namespace spbench {
namespace {

/// One case on its way from the matrix to its record. Each step pins its own Team, since the
/// compiler and the check run in between, unpinned and on other thread counts.
class Trial {
 public:
  Trial(const Bench& bench, const Case& which, Record& record)
      : bench_(bench),
        matrix_(bench.matrix),
        case_(which),
        variant_(*which.kernel.variant),
        problem_(which.problem),
        record_(record),
        binding_(bench.options.binding) {}

  void run(bool is_repeat) {
    refuse_if_unfit();
    pack();
    compile();
    assemble();
    prepare();
    if (variant_.plugin) unpin_if_it_varies_the_team();
    if (is_repeat || passes_probe()) measure();
  }

  void release_kernel() { routine_.reset(); }

  /// Null unless the result is right.
  const ResultView* result() const {
    return record_.status == Status::ok ? result_.get() : nullptr;
  }

 private:
  Team pin_team() const { return {problem_.threads, binding_}; }

  void refuse_if_unfit() const {
    if (variant_.serial && problem_.threads > 1) throw Unsupported("it runs on 1 thread only");
    if (!variant_.can_do(problem_.op))
      throw Unsupported("it splits the dense columns, so it needs --op spmm");
    if (const auto obstacle = obstacle_to(variant_, bench_.compiler)) throw Unsupported(*obstacle);
    require_values_to_fit(problem_.dtype, matrix_);
  }

  void pack() {
    const Team team = pin_team();
    const Stopwatch time;
    packed_ = variant_.plan(matrix_, problem_, team);
    memory::require(packed_->bytes() + CaseOperand::bytes_needed(matrix_, problem_, *packed_) +
                        CpuExecutor::bytes_needed(case_, *packed_),
                    "the case");
    packed_->pack(team);
    record_.pack_ms = time.elapsed_ms();
    record_.index_bits = static_cast<int>(packed_->index_bits());
    record_.format_bytes = static_cast<Index>(packed_->bytes());
    add_detail(packed_->detail());
    if (variant_.copies_operand(problem_)) add_detail("operand=copied");
  }

  void compile() {
    const Stopwatch time;
    routine_ = load_routine(variant_, *packed_, bench_.compiler);
    record_.compile_cached = routine_->compile_cached;
    record_.compile_ms = routine_->compile_cached ? time.elapsed_ms() : 0;
    if (!routine_->has_own_threads) return;
    unpin();
    bench_.observer.on_warning(record_.name +
                               ": it has another OpenMP runtime than spbench, so its threads are "
                               "not pinned; the compiler that built spbench avoids that");
  }

  /// After the dense matrices, so that a library knows how much memory is left to it.
  void prepare() {
    const Team team = pin_team();
    const Stopwatch time;
    routine_->prepare();
    record_.pack_ms = record_.pack_ms.value_or(0) + time.elapsed_ms();
    add_detail(routine_->detail);
    if (routine_->format_bytes) record_.format_bytes = routine_->format_bytes;
  }

  /// After a region of fewer threads, OpenMP may start new ones, which inherit the first one's
  /// core. No pins at all are fairer than that.
  void unpin_if_it_varies_the_team() {
    if (problem_.threads <= 2) return;
    const Team team = pin_team();
    operand_->write(*make_probe_operand(), team);
    executor_->time_calls(1);
    executor_->poison(team);
    if (!team.keeps_pins()) unpin();
  }

  void unpin() {
    binding_ = Binding::none;
    add_detail("pinned=no");
  }

  void add_detail(const std::string& words) {
    if (!words.empty()) record_.detail = record_.detail ? *record_.detail + ' ' + words : words;
  }

  void assemble() {
    operand_ = std::make_unique<CaseOperand>(matrix_, problem_, *packed_);
    {
      const Team team = pin_team();
      const Stopwatch time;
      executor_ =
          std::make_unique<CpuExecutor>(case_, *packed_, *routine_, operand_->stored(), team);
      record_.assemble_ms = time.elapsed_ms();
    }
    result_ = std::make_unique<ResultView>(
        ResultView{executor_->result(),
                   {executor_->result_rows(), problem_.k, problem_.result_by_columns(),
                    packed_->result_places()}});
  }

  /// The rounding bound is blind on long f32 rows, where even 0 can pass. Integers are not.
  bool passes_probe() {
    const auto probe = make_probe_operand();
    {
      const Team team = pin_team();
      operand_->write(*probe, team);
      executor_->time_calls(1);
    }
    return passes(*probe, Strictness::exact_integers, "with an operand of small integers, ");
  }

  /// Each array counts once, and no more of the operand than the entries could read.
  Traffic traffic() const {
    Traffic traffic{{}, {executor_->result().as<std::byte>(), executor_->result().size()}};
    for (const FormatArray& array : packed_->arrays()) {
      if (array.is_read) traffic.read.push_back(array.contents());
    }
    const Bytes& operand = operand_->stored();
    const Index rows_read = std::min(operand.size() / problem_.row_bytes(), matrix_.nnz());
    traffic.read.emplace_back(operand.as<std::byte>(), rows_read * problem_.row_bytes());
    return traffic;
  }

  void measure() {
    const SamplingOptions& sampling = bench_.options.sampling;
    Evict evict;
    if (sampling.cold) evict = [evictor = CacheEvictor(problem_)] { return evictor.evict(); };
    Samples samples;
    double limit_ms = 0;
    {
      const Team team = pin_team();
      const Stopwatch operand_time;
      operand_->write(bench_.operand, team);
      record_.operand_ms = operand_time.elapsed_ms();
      limit_ms = measure_streaming_limit(traffic(), problem_.threads, sampling, evict);
      executor_->poison(team);
      samples =
          take_samples([&](Index calls) { return executor_->time_calls(calls); }, sampling, evict);
      if (const auto fault = team.placement_fault()) {
        bench_.observer.on_warning(fmt::format("{}: {}", record_.name, *fault));
      }
    }
    if (!passes(bench_.operand, Strictness::rounding, "")) return;
    record_.limit_ms = limit_ms;
    record_times(std::move(samples));
  }

  bool passes(const Operand& source, Strictness strictness, const std::string& circumstance) {
    // A plugin could have made its result right by changing the operand.
    if (is_users(variant_)) operand_->write(source, pin_team());
    const CheckResult verdict =
        check_result(matrix_, problem_.dtype, operand_->plain(), *result_, strictness);
    record_.error = verdict.error;
    if (strictness == Strictness::rounding && std::isfinite(verdict.checksum)) {
      record_.checksum = verdict.checksum;
    }
    if (!verdict.fault) return true;
    record_.status = Status::wrong;
    record_.reason = circumstance + *verdict.fault;
    return false;
  }

  void record_times(Samples samples) {
    record_.calls_per_sample = samples.calls_per_sample;
    record_.samples_ms = std::move(samples.ms);
    summarize_samples(record_);

    const double nanoseconds = record_.compute_ms.value_or(0) * 1e6;
    const double terms = static_cast<double>(matrix_.nnz()) * static_cast<double>(problem_.k);
    record_.gflops = (is_complex(problem_.dtype) ? 8 : 2) * terms / nanoseconds;
    record_.gbps = static_cast<double>(traffic().bytes()) / nanoseconds;
  }

  const Bench& bench_;
  const Matrix& matrix_;
  const Case& case_;
  const Variant& variant_;
  const Problem& problem_;
  Record& record_;
  Binding binding_;
  std::unique_ptr<PackedMatrix> packed_;
  std::unique_ptr<Routine> routine_;
  std::unique_ptr<CaseOperand> operand_;
  std::unique_ptr<CpuExecutor> executor_;
  std::unique_ptr<ResultView> result_;
};

}  // namespace

void run_case(const Bench& bench, const Case& which, Record record, bool is_repeat,
              const std::function<void(const Record&)>& on_done) {
  const auto end_as = [&](Status status, const char* reason) {
    record.status = status;
    record.reason = reason;
  };
  Trial trial(bench, which, record);
  try {
    trial.run(is_repeat);
  } catch (const Unsupported& error) {
    end_as(Status::skipped, error.what());
  } catch (const ResourceError& error) {
    end_as(Status::skipped, error.what());
  } catch (const std::bad_alloc&) {
    end_as(Status::skipped, "the system ran out of memory");
  } catch (const KernelError& error) {
    end_as(Status::failed, error.what());
  }
  record.peak_rss_bytes = peak_rss_bytes();
  trial.release_kernel();
  on_done(record);
  if (bench.on_result && trial.result() != nullptr) bench.on_result(which, *trial.result());
}

}  // namespace spbench
