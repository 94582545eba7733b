#include "bench/run_case.hpp"

#include <fmt/format.h>

#include <cmath>

#include "bench/check.hpp"
#include "bench/cpu_executor.hpp"
#include "bench/sampling.hpp"
#include "core/choices.hpp"
#include "core/dtype.hpp"
#include "core/stopwatch.hpp"
#include "core/system_memory.hpp"
#include "formats/kernel_source.hpp"
#include "results/statistics.hpp"

namespace spbench {
namespace {

template <class Body>
auto timed(std::optional<double>& ms, Body body) {
  const Stopwatch time;
  auto result = body();
  ms = time.elapsed_ms();
  return result;
}

/// One case on its way from the matrix to its record. Each step pins its own Team, since the
/// compiler and the check run in between, unpinned and on other thread counts.
class Trial {
 public:
  Trial(const Bench& bench, const Case& which, Record& record)
      : bench_(bench),
        matrix_(bench.matrix),
        case_(which),
        problem_(which.problem),
        record_(record) {}

  void run() {
    refuse_if_unfit();
    pack();
    compile();
    assemble();
    if (passes_probe()) measure();
  }

  /// Null unless the result is right.
  const Bytes* result() const {
    return record_.status == Status::ok ? &executor_->result() : nullptr;
  }

 private:
  Team pin_team() const { return {problem_.threads, bench_.options.binding}; }
  Index row_bytes() const { return problem_.k * element_bytes(problem_.dtype); }

  void refuse_if_unfit() const {
    const Variant& variant = *case_.kernel.variant;
    if (variant.serial && problem_.threads > 1) {
      throw Unsupported("it runs on 1 thread only");
    }
    if (!variant.built_in && bench_.compiler.fault()) {
      throw Unsupported("no compiler: " + *bench_.compiler.fault());
    }
    if (problem_.dtype != Dtype::f64 && !integer_bounds(matrix_.values)) {
      const auto is_lost = [&](double value) { return !can_hold(problem_.dtype, value); };
      if (const auto value = find_value(matrix_.values, is_lost)) {
        throw Unsupported(
            fmt::format("{} cannot hold the value {}", name_of(problem_.dtype), *value));
      }
    }
    const auto dense_rows = static_cast<double>(matrix_.rows.count + matrix_.columns.count);
    memory::require(static_cast<double>(case_.kernel.format->bytes_needed(matrix_, problem_)) +
                        dense_rows * static_cast<double>(row_bytes()),
                    "the case");
  }

  void pack() {
    const Team team = pin_team();
    packed_ =
        timed(record_.pack_ms, [&] { return case_.kernel.variant->pack(matrix_, problem_, team); });
    record_.index_bits = packed_->index_bits();
    record_.format_bytes = packed_->bytes();
    if (std::string detail = packed_->detail(); !detail.empty()) record_.detail = std::move(detail);
  }

  void compile() {
    const KernelCode code = packed_->code();
    phases_ = code.built_in;
    if (phases_ != nullptr) {
      record_.compile_ms = 0;
      return;
    }
    module_ =
        timed(record_.compile_ms, [&] { return bench_.compiler.compile(kernel_source(code)); });
    record_.compile_cached = module_->cached();
    phases_ = static_cast<const kernel::Phases*>(module_->symbol(phases_symbol));
  }

  void assemble() {
    const Team team = pin_team();
    operand_ = Bytes(matrix_.columns.count * row_bytes());
    executor_ = timed(record_.assemble_ms, [&] {
      return std::make_unique<CpuExecutor>(*packed_, *phases_, operand_, row_bytes(), team);
    });
  }

  /// The rounding bound is blind on long f32 rows, where even 0 can pass. Integers are not.
  bool passes_probe() {
    {
      const Team team = pin_team();
      make_probe_operand()->write(matrix_.columns, case_.op, problem_, team, operand_);
      executor_->time_calls(1, team);
    }
    return passes(Strictness::exact_integers, "with an operand of small integers, ");
  }

  void measure() {
    Samples samples;
    {
      const Team team = pin_team();
      const Stopwatch operand_time;
      bench_.operand.write(matrix_.columns, case_.op, problem_, team, operand_);
      record_.operand_ms = operand_time.elapsed_ms();
      executor_->poison(team);
      samples = take_samples([&](Index calls) { return executor_->time_calls(calls, team); },
                             bench_.options.sampling);
      if (const auto fault = team.placement_fault()) {
        bench_.observer.on_warning(fmt::format("{}: {}", record_.name, *fault));
      }
    }
    if (passes(Strictness::rounding, "")) record_times(std::move(samples));
  }

  bool passes(Strictness strictness, const std::string& circumstance) {
    const Verdict verdict =
        check_result(matrix_, problem_, operand_, executor_->result(), strictness);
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
    const SampleSummary summary = summarize(samples.ms);
    record_.compute_ms = summary.median;
    record_.compute_min_ms = summary.min;
    if (summary.interval) {
      record_.compute_lo_ms = summary.interval->low;
      record_.compute_hi_ms = summary.interval->high;
    }
    record_.samples = samples.ms.size();
    record_.calls_per_sample = samples.calls_per_sample;
    record_.samples_ms = std::move(samples.ms);

    const double nanoseconds = summary.median * 1e6;
    const Index operand_rows_read = std::min(matrix_.columns.count, matrix_.nnz());
    const Index moved = packed_->bytes() + (operand_rows_read + matrix_.rows.count) * row_bytes();
    record_.gflops =
        2 * static_cast<double>(matrix_.nnz()) * static_cast<double>(problem_.k) / nanoseconds;
    record_.gbps = static_cast<double>(moved) / nanoseconds;
  }

  const Bench& bench_;
  const Matrix& matrix_;
  const Case& case_;
  const Problem& problem_;
  Record& record_;
  std::unique_ptr<PackedMatrix> packed_;
  std::optional<Module> module_;
  const kernel::Phases* phases_ = nullptr;
  Bytes operand_;
  std::unique_ptr<CpuExecutor> executor_;
};

}  // namespace

void run_case(const Bench& bench, const Case& which, Record& record) {
  const auto end_as = [&](Status status, const char* reason) {
    record.status = status;
    record.reason = reason;
  };
  Trial trial(bench, which, record);
  try {
    trial.run();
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
  bench.observer.on_record(record);
  if (bench.on_result && trial.result() != nullptr) bench.on_result(which, *trial.result());
}

}  // namespace spbench
