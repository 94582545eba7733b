#include "measure/run_case.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "measure/trial.hpp"
#include "plan/case_name.hpp"
#include "system/system_memory.hpp"

namespace spbench {
namespace {

std::string why_it_cannot_do(const Variant& variant, Op op) {
  if (variant.device == Device::cuda) return "cuda runs spmv and spmm only";
  if (op != Op::mul) return "it splits the dense columns, so it needs --op spmm";
  std::vector<std::string_view> able;
  for (const Kernel& kernel : all_kernels()) {
    if (kernel.variant->can_do(op)) able.push_back(kernel.variant->name);
  }
  return fmt::format("it does not do mul, as the variants {} do", fmt::join(able, ", "));
}

void refuse_if_unfit(const Case& which, const Compiler& compiler) {
  const Variant& variant = *which.kernel.variant;
  if (variant.serial && which.problem.threads > 1) throw Unsupported("it runs on 1 thread only");
  if (!variant.can_do(which.problem.op))
    throw Unsupported(why_it_cannot_do(variant, which.problem.op));
  if (const auto obstacle = obstacle_to(which.kernel, compiler)) throw Unsupported(*obstacle);
}

void refuse_if_it_cannot_spread(const Case& which) {
  if (!is_matrix_product(which.problem.op)) throw Unsupported("--mpi runs spmv and spmm only");
  if (which.kernel.device != Device::cpu) throw Unsupported("--mpi runs on CPUs only");
  if (which.reorder != Reorder::none) throw Unsupported("--mpi does not reorder");
}

auto trial_maker(const Bench& bench, const Case& which) {
  if (bench.partition != nullptr) return make_distributed_trial;
  if (which.kernel.device == Device::cuda) return make_cuda_trial;
  if (which.problem.op == Op::mul) return make_mul_trial;
  return which.problem.op == Op::gcn ? make_gcn_trial : make_product_trial;
}

std::unique_ptr<Trial> start_trial(const Bench& bench, const Case& which, Record& record) {
  if (bench.partition != nullptr) refuse_if_it_cannot_spread(which);
  refuse_if_unfit(which, bench.compiler);
  const auto [matrix, reorder_ms] = bench.reorderings.get(bench.matrix, which.reorder);
  if (reorder_ms) {
    record.reorder_ms = reorder_ms;
    record.rows = matrix.rows.count;
    record.cols = matrix.columns.count;
  }
  return trial_maker(bench, which)(bench, matrix, which, record);
}

}  // namespace

void run_case(const Bench& bench, const Case& which, Record record, bool is_repeat,
              const std::function<void(std::vector<Record>)>& on_done) {
  const auto end_as = [&](Status status, const char* reason) {
    record.status = status;
    record.reason = reason;
  };
  std::unique_ptr<Trial> trial;
  try {
    bench.ranks().together([&] {
      trial = start_trial(bench, which, record);
      trial->run(is_repeat);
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
  record.peak_rss_bytes = bench.ranks().max(peak_rss_bytes());
  if (trial) trial->release_kernels();
  const bool is_ok = trial && record.status == Status::ok;
  std::vector<Record> records = with_steps(record, which.problem.op);
  if (is_ok) trial->record_steps(std::span(records).subspan(1));
  on_done(std::move(records));
  if (!is_ok || !bench.on_result) return;
  CaseResult result{trial->result(), which.reorder != Reorder::none};
  result.entries.is_complex = is_complex(which.problem.dtype);
  bench.on_result(result);
}

}  // namespace spbench
