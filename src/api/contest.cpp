#include "api/contest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "base/lists.hpp"
#include "measure/run_case.hpp"
#include "ops/registry.hpp"
#include "plan/sweep.hpp"
#include "plan/validate.hpp"

namespace spbench::api {
namespace {

constexpr const char* automatic_format = "auto";

/// Sets the formats or the variant that `name` stands for. The outside libraries are left out,
/// since they keep global state, and so two of them could not be used side by side.
void name_kernels(const std::string& name, bool keeps_modes, RunOptions& options) {
  std::vector<std::string_view> known;
  for (const Kernel& kernel : cpu_kernels(keeps_modes)) {
    if (is_library(*kernel.variant)) continue;
    const Format& format = *kernel.format;
    known.insert(known.end(), {format.name, kernel.variant->name});
    if (name == format.name || (name == automatic_format && format.in_default_sweep))
      options.formats.emplace_back(format.name);
  }
  if (!options.formats.empty()) return;
  if (!contains(known, name)) {
    throw InputError(fmt::format("the format {} is not one of {}, {}", excerpt(name),
                                 automatic_format, fmt::join(axis(known), ", ")));
  }
  options.variants = {name};
}

std::vector<int> thread_counts(const Request& request, const Matrix& matrix) {
  if (request.threads < 0) throw InputError("the number of threads cannot be negative");
  if (request.threads > 0) return {request.threads};
  const int most = std::min(Topology::current().most_threads(), omp_get_max_threads());
  // Starting and joining the threads can take longer than a product of this size.
  constexpr Index little_work = 100000;
  if (request.format == automatic_format && matrix.nnz() < little_work / request.k)
    return {1, most};
  return {most};
}

}  // namespace

Contest::Contest(const Matrix& matrix, const Request& request, RunOptions options,
                 const OperandSource& operands)
    : options_(std::move(options)), compiler_(options_.compiler), bench_{matrix,    operands,
                                                                         compiler_, options_,
                                                                         silent_,   {}} {
  try {
    race(list_candidates(request));
    if (winner_->protocol->verify(request.wanted)) return;
  } catch (const Unsupported& refusal) {
    if (compiler_.fault()) throw ResourceError(refusal.what());
    throw InputError(refusal.what());
  }
  throw KernelError(fmt::format("the kernel {} gave a wrong result: {}",
                                winner_->which.kernel.variant->name,
                                winner_->record.reason.value_or("")));
}

std::vector<Case> Contest::list_candidates(const Request& request) {
  const Operation& op = find_operation(request.op);
  if (request.k < 1 || request.k > INT32_MAX)
    throw InputError(fmt::format("k, or the rank, must be from 1 to {}", INT32_MAX));
  options_.ops = {request.op};
  if (op.has_width) options_.ks = {request.k};
  options_.dtypes = {
      request.dtype.value_or(is_integer(request.tensor_dtype) ? Dtype::f64 : request.tensor_dtype)};
  options_.threads = thread_counts(request, bench_.matrix);
  options_.binding = Binding::none;
  name_kernels(request.format, op.keeps_modes, options_);
  validate_cases(options_);
  std::vector<Case> cases = expand_sweep(
      options_, select_kernels(options_, !compiler_.fault(), silent_), {bench_.matrix.order()});
  std::erase_if(cases, [](const Case& which) {
    return which.kernel.variant->serial && which.problem.threads > 1;
  });
  return cases;
}

// Only the fastest so far is kept, so at most two formats are in memory.
void Contest::race(const std::vector<Case>& candidates) {
  std::exception_ptr first_refusal;
  const auto note_refusal = [&] {
    if (!first_refusal) first_refusal = std::current_exception();
  };
  for (const Case& which : candidates) {
    try {
      refuse_if_unfit(which, compiler_);
      which.op->check_operands(bench_.operands, bench_.matrix, which.problem);
      auto entrant = std::make_unique<Entrant>(Entrant{which});
      entrant->protocol = std::make_unique<Protocol>(bench_, bench_.matrix, which, entrant->record);
      entrant->protocol->prepare();
      if (candidates.size() > 1) entrant->call_ms = entrant->protocol->time_briefly();
      if (!winner_ || entrant->call_ms < winner_->call_ms) winner_ = std::move(entrant);
    } catch (const Unsupported&) {
      note_refusal();
    } catch (const ResourceError&) {
      note_refusal();
    }
  }
  if (!winner_) std::rethrow_exception(first_refusal);
}

}  // namespace spbench::api
