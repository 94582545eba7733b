#include "bench/plan/case_name.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "base/choices.hpp"
#include "base/system/processes.hpp"
#include "bench/plan/run_options.hpp"
#include "data/collection/named_input.hpp"
#include "data/io/bytes/file_names.hpp"

namespace spbench {
namespace {

namespace fs = std::filesystem;

/// The ever longer labels that a path can take: more folders, and at last its extensions.
std::vector<std::string> label_choices(const std::string& path) {
  const fs::path normal = fs::path(display_name(locate_input(path))).lexically_normal();
  const fs::path folders = normal.parent_path().relative_path();
  std::vector<std::string> labels;
  for (const std::string& name : {tensor_name(normal), normal.filename().string()}) {
    labels.push_back(name);
    for (auto folder = folders.end(); folder != folders.begin();) {
      labels.push_back((*--folder / labels.back()).string());
    }
  }
  labels.push_back(normal.string());
  return labels;
}

/// The options of a sweep that has only this case. An axis at its usual value is left empty.
RunOptions narrowed_to(const Case& which, RunOptions options) {
  const auto only = [](auto value, auto usual) {
    return value == usual ? std::vector<decltype(value)>() : std::vector{value};
  };
  const Problem& problem = which.problem;
  const Index usual_k = which.op->primitive->usual_width;
  options.ks = only(which.op->has_width() && problem.core.empty() ? problem.k : usual_k, usual_k);
  // The default depends on the file, which a name must not.
  if (!options.dtypes.empty()) options.dtypes = only(problem.dtype, Dtype::f64);
  options.reorderings = only(which.reorder, Reorder::none);
  options.devices = only(which.kernel.device, Device::cpu);
  options.layout = problem.layout;
  options.transpose_operand = problem.transposes_operand;
  return options;
}

std::string option_tail(const Case& which, const RunOptions& options) {
  const RunOptions own = narrowed_to(which, options);
  auto tail = which.problem.parameters;
  tail.insert(which.problem.plugin_macros.begin(), which.problem.plugin_macros.end());
  for (const Option& option : all_run_options()) {
    if (!option.in_case_name || !option.is_given(own)) continue;
    if (std::string text = option.in_case_name(own); !text.empty())
      tail[option.name] = std::move(text);
  }
  if (options.mpi) tail[ranks_key] = std::to_string(Processes::world().size());

  std::string text;
  for (const auto& [key, value] : tail) {
    text += fmt::format("{}{}={}", text.empty() ? "" : "/", key, value);
  }
  return text;
}

}  // namespace

std::vector<std::string> label_inputs(const std::vector<std::string>& paths) {
  std::vector<std::vector<std::string>> choices;
  std::map<std::string, int> takers;
  for (const std::string& path : paths) {
    choices.push_back(label_choices(path));
    for (const std::string& label : std::set(choices.back().begin(), choices.back().end())) {
      ++takers[label];
    }
  }
  std::vector<std::string> labels;
  for (const auto& candidates : choices) {
    const auto unique = std::ranges::find_if(
        candidates, [&](const std::string& label) { return takers[label] == 1; });
    // A path that is the tail of another has no label of its own, but the other has a longer one.
    const std::string& label =
        unique != candidates.end() ? *unique : candidates[candidates.size() / 2 - 1];
    if (std::ranges::count(labels, label) > 0) {
      throw InputError(fmt::format("the input {} is given twice", candidates.back()));
    }
    labels.push_back(label);
  }
  return labels;
}

Record identify(const std::string& tensor, const Case& which, const RunOptions& options) {
  Record record;
  record.tensor = tensor;
  record.op = which.op->name;
  if (which.op->has_width()) record.k = which.problem.k;
  record.dtype = name_of(which.problem.dtype);
  record.format = which.kernel.format->name;
  record.variant = which.kernel.variant->name;
  record.device = name_of(which.kernel.device);
  record.threads = which.problem.threads;
  if (options.mpi) record.ranks = Processes::world().size();
  record.name = fmt::format("{}/{}/{}/{}/t{}", tensor, record.op, record.format, record.variant,
                            record.threads);
  if (const std::string tail = option_tail(which, options); !tail.empty()) {
    record.options = tail;
    record.name += '/' + tail;
  }
  return record;
}

}  // namespace spbench
