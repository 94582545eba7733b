#include "bench/measure/run_case.hpp"

#include <fmt/format.h>

#include <memory>
#include <new>
#include <span>
#include <utility>

#include "base/system/system_memory.hpp"
#include "base/unsupported.hpp"
#include "bench/operations/registry.hpp"

namespace spbench {
namespace {

void refuse_if_it_cannot_spread(const Case& which) {
  if (!which.op->spreads_over_processes) {
    throw Unsupported(
        fmt::format("--mpi runs {} only", list_operations(&Operation::spreads_over_processes)));
  }
  if (which.kernel.device != Device::cpu) throw Unsupported("--mpi runs on CPUs only");
  if (which.reorder != Reorder::none) throw Unsupported("--mpi does not reorder");
}

/// A process without a row still takes part in the exchange, but some libraries refuse its matrix.
Case for_own_rank(Case which, const Matrix& matrix) {
  if (matrix.rows.count > 0 || matrix.nnz() > 0 || which.op->takes_tensor()) return which;
  which.kernel = find_variant("reference");
  which.problem.threads = 1;
  return which;
}

std::unique_ptr<Protocol> start_protocol(Bench& bench, const Case& which, Record& record,
                                         Probing probing) {
  const bool is_spread = bench.partition != nullptr;
  if (is_spread) refuse_if_it_cannot_spread(which);
  refuse_if_unfit(which, bench.compiler);
  const auto [matrix, reorder_ms] = bench.reorderings.get(bench.matrix, which.reorder);
  if (reorder_ms) {
    record.reorder_ms = reorder_ms;
    record.rows = matrix.rows.count;
    record.cols = matrix.columns.count;
  }
  return std::make_unique<Protocol>(bench, matrix, is_spread ? for_own_rank(which, matrix) : which,
                                    record, probing);
}

/// A rival that keeps its own clock tells nothing of its steps.
Record untimed_step(Record step) {
  step.status = Status::skipped;
  step.reason = "it times itself, and only whole iterations";
  step.samples_ms.clear();
  for (const auto time : {&Record::compute_ms, &Record::compute_min_ms, &Record::compute_lo_ms,
                          &Record::compute_hi_ms, &Record::gflops})
    (step.*time).reset();
  return step;
}

}  // namespace

void refuse_if_unfit(const Case& which, const Compiler& compiler) {
  const Variant& variant = *which.kernel.variant;
  if (variant.serial && which.problem.threads > 1) throw Unsupported("it runs on 1 thread only");
  if (!which.op->is_done_by(variant)) throw Unsupported(why_it_does_not(variant, *which.op));
  if (which.op->takes_tensor() && which.reorder != Reorder::none)
    throw Unsupported(fmt::format("--reorder is for matrices, and not for {}", which.op->name));
  if (const auto obstacle = obstacle_to(which.kernel, compiler)) throw Unsupported(*obstacle);
}

void run_case(Bench& bench, const Case& which, Record record, Probing probing,
              const std::function<void(std::vector<Record>)>& on_done) {
  const auto end_as = [&](Status status, const char* reason) {
    record.status = status;
    record.reason = reason;
  };
  std::unique_ptr<Protocol> protocol;
  try {
    bench.processes().together([&] {
      protocol = start_protocol(bench, which, record, probing);
      protocol->run();
    });
  } catch (const Unsupported& error) {
    end_as(Status::skipped, error.what());
  } catch (const ResourceError& error) {
    end_as(Status::skipped, error.what());
  } catch (const std::bad_alloc&) {
    end_as(Status::skipped, "the system ran out of memory");
  } catch (const KernelError& error) {
    end_as(Status::failed, error.what());
  }
  record.peak_rss_bytes =
      bench.processes().max(peak_rss_bytes() + record.peak_rss_bytes.value_or(0));
  if (protocol) protocol->unload_kernels();
  const bool is_ok = protocol && record.status == Status::ok && protocol->has_result();
  std::vector<Record> records = with_steps(record, which);
  if (is_ok) {
    protocol->record_steps(std::span(records).subspan(1));
  } else if (record.status == Status::ok) {
    for (Record& step : std::span(records).subspan(1)) step = untimed_step(step);
  }
  on_done(std::move(records));
  if (!is_ok || !bench.on_result) return;
  CaseResult result = protocol->result();
  result.is_reordered = which.reorder != Reorder::none;
  result.dtype = which.problem.dtype;
  for (EntryView& part : result.parts) part.is_complex = is_complex(which.problem.dtype);
  std::exchange(bench.on_result, nullptr)(result);
}

}  // namespace spbench
