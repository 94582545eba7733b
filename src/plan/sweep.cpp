#include "plan/sweep.hpp"

#include <algorithm>
#include <utility>

#include "base/lists.hpp"

namespace spbench {
namespace {

struct Workload {
  Op op;
  Index k;
  Dtype dtype;
  Reorder reorder;
};

std::vector<Workload> workloads(const RunOptions& options, InputTraits input) {
  std::vector<Workload> result;
  for (const Op op : operations(options)) {
    for (const Index k : has_width(op) ? axis(options.ks, {default_k}) : std::vector<Index>{1}) {
      for (const Dtype dtype : axis(options.dtypes, {usual_dtype(input.is_complex)})) {
        for (const Reorder reorder : axis(options.reorderings, {Reorder::none}))
          result.push_back({op, k, dtype, reorder});
      }
    }
  }
  return result;
}

Case with_workload(Case which, const Workload& workload, const RunOptions& options) {
  Problem& problem = which.problem;
  problem.op = workload.op;
  problem.k = workload.k;
  problem.dtype = workload.dtype;
  which.reorder = workload.reorder;
  if (problem.op == Op::mul) problem.broadcast = options.broadcast;
  // A layer makes its sparse products' operands itself.
  if (problem.op == Op::gcn) problem.transposes_operand = false;
  return which;
}

Parameter::Values values_of(const Parameter& parameter, const RunOptions& options,
                            InputTraits input) {
  const auto given = options.format_parameters.find(std::string(parameter.name));
  if (given == options.format_parameters.end() || given->second.empty()) return {""};
  Parameter::Values values;
  for (const std::string& value : given->second) values.push_back(parameter.normalize(value));
  try {
    if (parameter.resolve != nullptr && input.order > 0)
      values = parameter.resolve(values, input.order);
  } catch (const InputError&) {
    // The values may be meant for another input. The format will skip them on this one.
    if (options.inputs.size() <= 1) throw;
  }
  return axis(values);
}

/// A case for each kernel and each combination of its format's parameters.
std::vector<Case> parameterized(const RunOptions& options, const std::vector<Kernel>& kernels,
                                InputTraits input) {
  std::vector<Case> all;
  for (const Kernel& kernel : kernels) {
    std::vector<Case> cases{{.kernel = kernel,
                             .problem = {.index_width = options.index_width,
                                         .layout = options.layout,
                                         .transposes_operand = options.transpose_operand,
                                         .padding_limit = options.padding_limit}}};
    for (const Parameter& parameter : kernel.format->parameters) {
      for (const Case& base : std::exchange(cases, {})) {
        for (const std::string& value : values_of(parameter, options, input)) {
          cases.push_back(base);
          if (!value.empty()) cases.back().problem.parameters.emplace(parameter.name, value);
        }
      }
    }
    all.insert(all.end(), cases.begin(), cases.end());
  }
  return all;
}

}  // namespace

std::vector<Op> operations(const RunOptions& options) {
  if (options.broadcast != Broadcast::none) return axis(options.ops, {Op::mul});
  if (options.vertices) return axis(options.ops, {Op::gcn});
  return axis(options.ops, {options.ks.empty() ? Op::spmv : Op::spmm});
}

std::vector<Case> expand_sweep(const RunOptions& options, const std::vector<Kernel>& kernels,
                               InputTraits input) {
  const std::vector<int> asked = axis(options.threads, Topology::current().default_thread_counts());
  std::vector<int> thread_counts = asked;
  if (!contains(asked, 1)) thread_counts.insert(thread_counts.begin(), 1);
  const bool names_kernels = !options.formats.empty() || !options.variants.empty();
  const auto has_case = [&](const Kernel& kernel, Op op, int threads) {
    if (kernel.device == Device::cuda) return threads == 1;
    const Variant& variant = *kernel.variant;
    if (!variant.can_do(op) && !names_kernels && !is_users(variant) &&
        variant.name != options.baseline)
      return false;
    return variant.serial ? threads == 1 || !options.threads.empty() : contains(asked, threads);
  };

  const std::vector<Case> contenders = parameterized(options, kernels, input);
  std::vector<Case> cases;
  for (const Workload& workload : workloads(options, input)) {
    for (const int threads : thread_counts) {
      for (Case which : contenders) {
        which.problem.threads = threads;
        if (has_case(which.kernel, workload.op, threads))
          cases.push_back(with_workload(which, workload, options));
      }
    }
  }
  return cases;
}

}  // namespace spbench
