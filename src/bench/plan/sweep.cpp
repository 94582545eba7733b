#include "bench/plan/sweep.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/lists.hpp"
#include "bench/operations/registry.hpp"
#include "bench/plan/operation_options.hpp"
#include "bench/plan/run_options.hpp"
#include "kernels/backends/plugin/plugin.hpp"

namespace spbench {
namespace {

struct Work {
  const Operation* op;
  Index k;
  Dtype dtype;
  Reorder reorder;
};

std::vector<Work> list_work(const RunOptions& options, InputTraits input) {
  std::vector<Work> result;
  for (const Operation* op : operations(options)) {
    const bool has_ks = op->has_width() && (options.cores.empty() || !takes_core(*op));
    for (const Index k :
         has_ks ? axis(widths(options), {op->primitive->usual_width}) : std::vector<Index>{1}) {
      for (const Dtype dtype : axis(options.dtypes, {usual_dtype(input.is_complex)})) {
        for (const Reorder reorder : axis(options.reorderings, {Reorder::none}))
          result.push_back({op, k, dtype, reorder});
      }
    }
  }
  return result;
}

Case with_work(Case which, const Work& work, const RunOptions& options) {
  Problem& problem = which.problem;
  which.op = work.op;
  problem.k = work.k;
  problem.dtype = work.dtype;
  which.reorder = work.reorder;
  const std::set<int> kept(options.flatten.modes.begin(), options.flatten.modes.end());
  problem.mode_numbers.assign(kept.begin(), kept.end());
  problem.mode_compaction = options.flatten.compaction;
  // A process holds only the rows that its own entries select.
  problem.drops_empty_slices = options.mpi;
  return which;
}

std::vector<Problem> problems_for(const Format& format, const RunOptions& options,
                                  InputTraits input) {
  const Problem common{.index_width = options.index_width,
                       .layout = options.layout,
                       .transposes_operand = options.transpose_operand,
                       .padding_limit = options.padding_limit};
  try {
    return with_parameters(common, format, options.format_parameters, input.order);
  } catch (const InputError&) {
    // The values may be meant for another input. The format will skip them on this one.
    if (options.inputs.size() <= 1) throw;
    return with_parameters(common, format, options.format_parameters, 0);
  }
}

std::vector<Case> for_each_macro_value(std::vector<Case> cases, const RunOptions& options) {
  for (const auto& [name, values] : options.plugin_parameters) {
    for (const Case& base : std::exchange(cases, {})) {
      for (const std::string& value : axis(values))
        cases.emplace_back(base).problem.plugin_macros.emplace(name, value);
    }
  }
  return cases;
}

/// A case for each kernel and each combination of its format's parameters and its plugin's.
std::vector<Case> parameterized(const RunOptions& options, const std::vector<KernelChoice>& kernels,
                                InputTraits input) {
  std::vector<Case> all;
  for (const KernelChoice& kernel : kernels) {
    std::vector<Case> cases;
    for (const Problem& problem : problems_for(*kernel.format, options, input))
      cases.push_back({.kernel = kernel, .problem = problem});
    if (takes_plugin_parameters(*kernel.variant))
      cases = for_each_macro_value(std::move(cases), options);
    all.insert(all.end(), cases.begin(), cases.end());
  }
  return all;
}

/// False for a kernel that is only in the default sweep.
bool is_asked_for(const Variant& variant, const RunOptions& options) {
  return !options.formats.empty() || !options.variants.empty() || is_users(variant) ||
         variant.script || variant.name == options.baseline;
}

/// A serial kernel has a case on more threads, to be skipped, only if the user listed them.
bool runs_on(int threads, const Variant& variant, const std::vector<int>& asked,
             const RunOptions& options) {
  return variant.serial ? threads == 1 || !options.threads.empty() : contains(asked, threads);
}

/// A tensor's kernel with a matrix's operation, or the reverse, gets a case that is skipped only if
/// one of the two would otherwise go unreported.
bool are_both_served_elsewhere(const Variant& variant, const Operation& op,
                               const std::vector<KernelChoice>& kernels,
                               const std::vector<const Operation*>& ops) {
  return variant.kind() != op.kind() &&
         std::ranges::count(ops, variant.kind(), &Operation::kind) > 0 &&
         std::ranges::any_of(
             kernels, [&](const KernelChoice& other) { return other.format->kind == op.kind(); });
}

}  // namespace

std::vector<const Operation*> operations(const RunOptions& options) {
  std::vector<const Operation*> named;
  for (const Op id : axis(options.ops)) named.push_back(&find_operation(id));
  if (!named.empty()) return named;
  // The first that takes the most of the options that are given.
  std::vector<Option> given = operation_options();
  std::erase_if(given, [&](const Option& own) { return !own.is_given(options); });
  const auto options_taken = [&](const Operation* op) {
    return std::ranges::count_if(given, [&](const Option& own) { return takes_option(*op, own); });
  };
  if (!given.empty()) return {*std::ranges::max_element(all_operations(), {}, options_taken)};
  if (!options.ranks.empty()) return {&find_operation(Op::mttkrp)};
  return {&find_operation(options.ks.empty() ? Op::spmv : Op::spmm)};
}

std::vector<Index> widths(const RunOptions& options) {
  std::vector<Index> all = options.ks;
  all.insert(all.end(), options.ranks.begin(), options.ranks.end());
  return all;
}

std::vector<Case> expand_sweep(const RunOptions& options, const std::vector<KernelChoice>& kernels,
                               InputTraits input) {
  const std::vector<int> asked = axis(options.threads, Topology::current().default_thread_counts());
  std::vector<int> thread_counts = asked;
  if (!contains(asked, 1)) thread_counts.insert(thread_counts.begin(), 1);
  const std::vector<const Operation*> ops = operations(options);
  const auto has_case = [&](const KernelChoice& kernel, const Operation& op, int threads) {
    const Variant& variant = *kernel.variant;
    if (are_both_served_elsewhere(variant, op, kernels, ops)) return false;
    if (kernel.device == Device::cuda) return threads == 1;
    return (op.is_done_by(variant) || is_asked_for(variant, options)) &&
           runs_on(threads, variant, asked, options);
  };

  const std::vector<Case> contenders = parameterized(options, kernels, input);
  std::vector<Case> cases;
  for (const Work& work : list_work(options, input)) {
    // They do not depend on the kernel, and each is compared across the kernels.
    const std::size_t variations =
        with_own_options(with_work({}, work, options), options, input.order).size();
    for (std::size_t variation = 0; variation < variations; ++variation) {
      for (const int threads : thread_counts) {
        for (Case which : contenders) {
          if (!has_case(which.kernel, *work.op, threads)) continue;
          which.problem.threads = threads;
          cases.push_back(
              with_own_options(with_work(which, work, options), options, input.order)[variation]);
        }
      }
    }
  }
  return cases;
}

}  // namespace spbench
