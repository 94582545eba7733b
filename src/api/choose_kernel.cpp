#include "api/choose_kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/interruption.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "base/timing/sampling.hpp"
#include "base/timing/statistics.hpp"
#include "base/unsupported.hpp"
#include "bench/check/harness.hpp"
#include "kernels/backends/plugin/plugin.hpp"
#include "kernels/primitives/spgemm/spgemm.hpp"
#include "kernels/primitives/ttmc/ttmc.hpp"
#include "kernels/registry.hpp"

namespace spbench::api {
namespace {

constexpr const char* automatic_format = "auto";

/// The outside libraries are left out, since they keep global state, and so two of them could not
/// be used side by side.
std::vector<KernelChoice> kernels_called(const std::string& name, SparseKind kind,
                                         bool has_compiler) {
  std::vector<KernelChoice> of_format;
  std::vector<KernelChoice> of_variant;
  std::vector<std::string_view> known;
  for (const KernelChoice& kernel : cpu_kernels(kind)) {
    if (!kernel.variant->is_own()) continue;
    const Format& format = *kernel.format;
    known.insert(known.end(), {format.name, kernel.variant->name});
    if (name == kernel.variant->name) of_variant.push_back(kernel);
    if ((name == format.name || (name == automatic_format && format.in_default_sweep)) &&
        (is_usual(kernel) || (kernel.variant->is_prebuilt && !has_compiler)))
      of_format.push_back(kernel);
  }
  if (!of_format.empty()) return of_format;
  if (!of_variant.empty()) return of_variant;
  throw InputError(fmt::format("the format {} is not one of {}, {}", excerpt(name),
                               automatic_format, fmt::join(axis(known), ", ")));
}

std::vector<int> thread_counts(const PrepareOptions& options, const Matrix& matrix) {
  if (options.threads < 0) throw InputError("the number of threads cannot be negative");
  if (options.threads > most_threads)
    throw InputError(fmt::format("the number of threads can be {} at most", most_threads));
  if (options.threads > 0) return {options.threads};
  const int most = std::min(Topology::current().most_threads(), omp_get_max_threads());
  // Starting and joining the threads can take longer than a product of this size.
  constexpr Index little_work = 100000;
  if (options.format == automatic_format && matrix.nnz() < little_work / options.k)
    return {1, most};
  return {most};
}

struct Candidate {
  KernelChoice kernel;
  Problem problem;
};

std::vector<Candidate> list_candidates(const std::vector<KernelChoice>& kernels,
                                       const PrepareOptions& options, const Matrix& matrix,
                                       Problem problem) {
  ParameterValues parameters;
  for (const auto& [name, value] : options.format_parameters) {
    const std::vector<const Format*> formats = formats_with_parameter(name);
    if (std::ranges::find_first_of(kernels, formats, {}, &KernelChoice::format) == kernels.end()) {
      throw InputError(fmt::format("the parameter {} is for the format {}, and not for {}", name,
                                   formats.front()->name, options.format));
    }
    parameters[name] = {value};
  }
  std::vector<Candidate> candidates;
  for (const KernelChoice& kernel : kernels) {
    const std::vector<int> counts = thread_counts(options, matrix);
    for (const int threads : kernel.variant->serial ? std::vector{1} : axis(counts)) {
      problem.threads = threads;
      for (Problem& own : with_parameters(problem, *kernel.format, parameters, matrix.order()))
        candidates.push_back({kernel, std::move(own)});
    }
  }
  return candidates;
}

KernelParts plan_candidate(const Candidate& candidate, const Primitive& primitive,
                           const SparseInput& input, const Compiler& compiler) {
  const auto& [kernel, problem] = candidate;
  if (kernel.variant->kernel_for(primitive) == nullptr)
    throw Unsupported(fmt::format("{} does not do {}", kernel.variant->name, primitive.name));
  if (const auto obstacle = obstacle_to(kernel, compiler)) throw Unsupported(*obstacle);
  KernelParts planned =
      plan_kernel(*kernel.variant, primitive, input, problem, Team(problem.threads, Binding::none));
  memory::require(
      planned.packed->bytes() + backend_for(Device::cpu).host_bytes(planned) +
          Harness::bytes_needed(
              planned, problem.drops_empty_slices ? Harness::Use::probes : Harness::Use::all),
      "the kernel");
  return planned;
}

const OperandSource& random_operands() {
  static const auto source = make_filled_operands(Fill::random, 1);
  return *source;
}

/// The median milliseconds of a few calls.
double time_briefly(const std::shared_ptr<Kernel>& kernel) {
  KeptReferences unused;
  Harness harness(kernel, unused, "");
  const Team team(kernel->problem().threads, Binding::none);
  harness.allocate_results(team);
  harness.write_operands(random_operands(), team);
  const auto time_calls = [&](Index calls) {
    stop_if_asked();
    const Stopwatch time;
    for (Index call = 0; call < calls; ++call) harness.call_all();
    return time.elapsed_ms();
  };
  return summarize(take_samples(time_calls, {.min_seconds = 0.02, .samples = {}}).ms).median;
}

// Only the fastest so far is kept, so at most two formats are in memory.
ChosenKernel race(const std::vector<Candidate>& candidates, const Primitive& primitive,
                  const SparseInput& input, const Compiler& compiler) {
  ChosenKernel best;
  double best_ms = 0;
  std::exception_ptr first_refusal;
  for (const Candidate& candidate : candidates) {
    try {
      std::shared_ptr<Kernel> kernel =
          prepare_kernel(plan_candidate(candidate, primitive, input, compiler), compiler);
      const double ms = candidates.size() > 1 ? time_briefly(kernel) : 0;
      if (best.kernel && ms >= best_ms) continue;
      best = {std::move(kernel), candidate.kernel.format};
      best_ms = ms;
    } catch (const Unsupported&) {
      if (!first_refusal) first_refusal = std::current_exception();
    } catch (const ResourceError&) {
      if (!first_refusal) first_refusal = std::current_exception();
    }
  }
  if (!best.kernel) std::rethrow_exception(first_refusal);
  return best;
}

/// Lists the kernels that could serve a request, and returns what `choose` makes of them.
template <class Choose>
auto with_candidates(const Primitive& primitive, std::string_view work, const Matrix& matrix,
                     Dtype tensor_dtype, const PrepareOptions& options, Problem problem,
                     Choose choose, const Partner& partner = {}) {
  require_width("k", options.k);
  if (primitive.kind == SparseKind::matrix && !options.core.empty())
    throw InputError("core does not apply to a matrix");
  problem.k = options.k;
  problem.core = options.core;
  problem.dtype = options.dtype.value_or(is_integer(tensor_dtype) ? Dtype::f64 : tensor_dtype);
  problem.layout = options.layout;
  primitive.normalize(problem);
  const Compiler compiler(options.compiler);
  const std::vector<Candidate> candidates = list_candidates(
      kernels_called(options.format, primitive.kind, !compiler.fault()), options, matrix, problem);
  primitive.refuse_unfit(work, matrix, problem);
  require_values_to_fit(problem.dtype, matrix);
  const SparseInput input =
      primitive.contracts
          ? input_for(std::make_shared<Contraction>(matrix, partner), problem)
          : primitive.input_from(matrix, problem,
                                 Team(candidates.back().problem.threads, Binding::none));
  try {
    return choose(candidates, input, compiler);
  } catch (const Unsupported& refusal) {
    if (compiler.fault()) throw ResourceError(refusal.what());
    throw;
  }
}

/// Each branch is compiled while it and the next ones are packed.
std::shared_ptr<DimensionTree> prepare_tree(const Candidate& candidate, const Primitive& primitive,
                                            const SparseInput& input, const Compiler& compiler) {
  const auto with_team = [&](const auto& work) {
    work(Team(candidate.problem.threads, Binding::none));
  };
  std::vector<ModeGroup> groups;
  with_team([&](const Team& team) {
    groups = DimensionTree::groups_for(*candidate.kernel.variant, primitive, *input.tensor,
                                       candidate.problem, team);
  });
  std::deque<PendingKernel> pending;
  auto tree = std::make_shared<DimensionTree>(
      input, candidate.problem, groups, with_team, [&](const DimensionTree::Branch& branch) {
        return pending
            .emplace_back(plan_candidate({candidate.kernel, branch.problem}, primitive,
                                         branch.input, compiler),
                          compiler)
            .kernel();
      });
  for (PendingKernel& kernel : pending) kernel.finish();
  return tree;
}

}  // namespace

void require_width(std::string_view name, Index k) {
  if (k < 1 || k > INT32_MAX)
    throw InputError(fmt::format("{} must be from 1 to {}", name, INT32_MAX));
}

PrepareOptions settle_for_tensor(std::string_view work, const Primitive& primitive,
                                 PrepareOptions options, const std::vector<Index>& shape) {
  if (!options.col_modes.empty() || options.transpose ||
      options.compaction != Compaction::automatic || options.layout != Layout::row)
    throw InputError(
        fmt::format("col_modes, transpose, compaction and layout do not apply to {}", work));
  if (&primitive != &ttmc_primitive()) {
    if (options.core.empty()) return options;
    throw InputError(fmt::format("{} has one rank for all the modes", work));
  }
  if (options.core.empty()) {
    require_width("the rank", options.k);
    Problem problem{.k = options.k};
    primitive.fit_to(problem, shape);
    options.core = problem.core;
  }
  if (options.core.size() != shape.size())
    throw InputError(fmt::format("there are {} ranks, but the tensor has {} modes",
                                 options.core.size(), shape.size()));
  for (const Index rank : options.core) require_width("a rank", rank);
  options.k = std::ranges::max(options.core);
  return options;
}

ChosenKernel choose_kernel(const Primitive& primitive, std::string_view work, const Matrix& matrix,
                           Dtype tensor_dtype, const PrepareOptions& options, Problem problem) {
  return with_candidates(
      primitive, work, matrix, tensor_dtype, options, std::move(problem),
      [&](const auto& candidates, const SparseInput& input, const Compiler& compiler) {
        return race(candidates, primitive, input, compiler);
      });
}

ChosenTree choose_tree(const Primitive& primitive, std::string_view work, const Matrix& matrix,
                       Dtype tensor_dtype, const PrepareOptions& options) {
  const auto choose = [&](const std::vector<Candidate>& candidates, const SparseInput& input,
                          const Compiler& compiler) -> ChosenTree {
    // A race of single products would miss what a kernel gains from sharing its walks.
    auto chosen =
        std::ranges::find_if(candidates.rbegin(), candidates.rend(), [&](const Candidate& any) {
          return candidates.size() == 1 ||
                 (any.kernel.variant->group_modes != nullptr && !compiler.fault());
        });
    if (chosen != candidates.rend())
      return {prepare_tree(*chosen, primitive, input, compiler), chosen->kernel.format};
    const auto [kernel, format] = race(candidates, primitive, input, compiler);
    return {std::make_shared<DimensionTree>(kernel), format};
  };
  return with_candidates(primitive, work, matrix, tensor_dtype, options,
                         {.drops_empty_slices = true}, choose);
}

std::shared_ptr<Kernel> choose_contraction(const Matrix& first, const Partner& partner,
                                           const PrepareOptions& options) {
  const Primitive& primitive = spgemm_primitive();
  const auto choose = [&](const std::vector<Candidate>& candidates, const SparseInput& input,
                          const Compiler& compiler) {
    const auto chosen =
        std::ranges::find_if(candidates.rbegin(), candidates.rend() - 1, [&](const Candidate& any) {
          return any.kernel.variant->kernel_for(primitive) != nullptr &&
                 !obstacle_to(any.kernel, compiler);
        });
    return prepare_kernel(plan_candidate(*chosen, primitive, input, compiler), compiler);
  };
  return with_candidates(primitive, "contract", first, Dtype::f64, options, {}, choose, partner);
}

void verify(const std::shared_ptr<Kernel>& kernel) {
  const Problem& problem = kernel->problem();
  const CaseThreads threads{problem.threads, Binding::none};
  KeptReferences references;
  Harness harness(kernel, references, "");
  harness.allocate_results(threads.pin());
  require_right(*kernel, harness.probe(kernel->primitive().sparse_probes(kernel->input, problem,
                                                                         Processes::alone()),
                                       threads));
  {
    const Team team = threads.pin();
    harness.write_operands(random_operands(), team);
    harness.poison(team);
    harness.call_all();
  }
  require_right(*kernel, harness.check(random_operands(), {}, threads));
}

void require_right(const Kernel& kernel, const CheckResult& verdict) {
  if (!verdict.fault) return;
  throw KernelError(
      fmt::format("the kernel {} gave a wrong result: {}", kernel.variant.name, *verdict.fault));
}

}  // namespace spbench::api
