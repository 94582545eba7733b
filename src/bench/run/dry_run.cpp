#include "bench/run/dry_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/lists.hpp"
#include "base/system/team.hpp"
#include "base/unsupported.hpp"
#include "bench/measure/run_case.hpp"
#include "bench/plan/batch_plan.hpp"
#include "bench/plan/input_options.hpp"
#include "bench/plan/run_options.hpp"
#include "data/collection/named_input.hpp"
#include "data/input/load.hpp"
#include "data/tensor/flatten.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/backends/plugin/plugin_routine.hpp"
#include "kernels/backends/python/python_process.hpp"

namespace spbench {
namespace {

/// Loading a kernel is slow, so the cases that share one are tried once.
class Rehearsal {
 public:
  explicit Rehearsal(const SweepPlan& sweep) : sweep_(sweep) {}

  /// `order` is 0 if it is not known.
  Record foresee(const PlannedCase& planned, std::size_t order) {
    Record record = planned.record;
    try {
      refuse_if_unfit(planned.which, sweep_.compiler());
      load_kernel(planned.which, order);
    } catch (const KernelError& error) {
      record.status = Status::failed;
      record.reason = error.what();
    } catch (const Unsupported& error) {
      record.status = Status::skipped;
      record.reason = error.what();
    } catch (const ResourceError& error) {
      record.status = Status::skipped;
      record.reason = error.what();
    }
    return record;
  }

 private:
  void load_kernel(const Case& which, std::size_t order) {
    const Variant& variant = *which.kernel.variant;
    const Operation& op = *which.op;
    if (op.takes_tensor()) require_floating_point(op.name, {}, which.problem.dtype);
    if (op.takes_tensor() && order == 1)
      throw Unsupported(fmt::format("{} needs a tensor of order 2 or more", op.name));
    if (variant.script) find_function(variant, op);
    if (variant.plugin && is_users(variant) && (order > 0 || !op.takes_tensor()))
      load_plugin(which, op.takes_tensor() ? order : 0);
  }

  /// Only loading tells whether a file is complex, so without `--dtype` either default will do.
  void load_plugin(const Case& which, std::size_t order) const {
    const auto load_for = [&](Dtype dtype) {
      Problem problem = which.problem;
      problem.dtype = dtype;
      try_loading_plugin(*which.kernel.variant, *which.op->primitive, problem, order,
                         sweep_.compiler());
    };
    try {
      load_for(which.problem.dtype);
    } catch (const KernelError& error) {
      if (!sweep_.options().dtypes.empty() || which.op->takes_tensor()) throw;
      try {
        load_for(Dtype::c128);
      } catch (const KernelError&) {
        throw KernelError(error.what());
      }
    }
  }

  void find_function(const Variant& variant, const Operation& op) {
    const auto [failure, is_new] = failures_.try_emplace({&variant, &op});
    try {
      if (is_new) {
        const Team team(1, Binding::none);
        PythonProcess(sweep_.options().python, *variant.script, 1,
                      Deadline(sweep_.options().timeout_seconds))
            .ask({{"do", "find"}, {"op", op.name}, {"primitive", op.primitive->name}});
      }
    } catch (const std::exception&) {
      failure->second = std::current_exception();
    }
    if (failure->second) std::rethrow_exception(failure->second);
  }

  const SweepPlan& sweep_;
  std::map<std::pair<const Variant*, const Operation*>, std::exception_ptr> failures_;
};

/// `second_order` is that of the tensor that `--with-modes` counts in.
void require_fitting_order(const RunOptions& options, std::size_t order,
                           std::optional<std::size_t> second_order) {
  const std::size_t summed = column_modes(options.flatten, order).size();
  for (const int mode : options.with_modes) {
    if (second_order && static_cast<std::size_t>(mode) > *second_order)
      throw InputError(fmt::format("--with-modes names mode {}, which the tensor lacks", mode));
  }
  if (!options.with_modes.empty() && !options.flatten.transpose &&
      options.with_modes.size() != summed)
    throw InputError("--with-modes and --col-modes must name as many modes");
  const std::size_t sizes = options.read.dims.size();
  if (sizes > 0 && sizes != order)
    throw InputError(
        fmt::format("--dims gives {} sizes, but the tensor has order {}", sizes, order));
}

void foresee_task(const Task& task, const SweepPlan& sweep, Rehearsal& rehearsal,
                  Observer& observer) {
  const RunOptions& options = sweep.options();
  std::error_code ignored;
  if (const std::string& x = options.operand_file; !x.empty() && x != "-" &&
                                                   !std::filesystem::is_regular_file(x, ignored) &&
                                                   !std::filesystem::is_other(x, ignored))
    throw InputError(x + ": --x needs a file, and there is none of this name");
  const std::optional<std::size_t> order = foresee_order(task.job.input, options.read);
  const std::optional<std::size_t> second_order =
      options.with.empty()
          ? order
          : foresee_order(options.with, {options.read.dialect, options.read.base, {}});
  const std::vector<PlannedCase> cases = blaming(task.job.input, [&] {
    if (order) require_fitting_order(options, *order, second_order);
    return sweep.cases(task.job, order);
  });
  for (const PlannedCase& planned : cases) {
    if (task.is_unforeseen || contains(task.pending, planned.record.name))
      observer.on_record(
          rehearsal.foresee(planned, order ? kept_modes(options.flatten, *order).size() : 0));
  }
}

}  // namespace

void foresee_records(const Batch& batch, Observer& observer) {
  Observer silent;
  const BatchPlan plan(batch, silent, Processes::alone());
  for (const Record& record : batch.earlier) {
    if (plan.done().contains(record.name)) observer.on_kept(record);
  }
  std::vector<Rehearsal> rehearsals(plan.sweeps().begin(), plan.sweeps().end());
  for (const Task& task : plan.tasks()) {
    try {
      foresee_task(task, plan.sweeps()[task.sweep], rehearsals[task.sweep], observer);
    } catch (const Error& error) {
      observer.on_input_error(error);
    }
  }
}

}  // namespace spbench
