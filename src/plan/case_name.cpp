#include "plan/case_name.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <map>
#include <set>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "collection/named_input.hpp"
#include "io/file_names.hpp"
#include "ops/gcn/step.hpp"
#include "system/ranks.hpp"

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

std::string option_tail(const Case& which, const RunOptions& options,
                        const std::string& column_modes) {
  const RunOptions usual;
  const Problem& problem = which.problem;
  auto tail = problem.parameters;
  const auto note = [&](const char* key, const std::string& value) {
    if (!value.empty()) tail[key] = value;
  };
  const auto note_choice = [&](const char* key, auto value, auto usual_value) {
    if (value != usual_value) tail[key] = name_of(value);
  };
  note_choice("bind", options.binding, usual.binding);
  note_choice("compact", options.flatten.compaction, usual.flatten.compaction);
  note_choice("device", which.kernel.device, Device::cpu);
  note_choice("dialect", options.read.dialect, usual.read.dialect);
  // The default depends on the file, which a name must not.
  if (!options.dtypes.empty()) note_choice("dtype", problem.dtype, Dtype::f64);
  note_choice("duplicates", options.flatten.duplicates, usual.flatten.duplicates);
  note_choice("fill", options.fill, usual.fill);
  note_choice("index", options.index_width, usual.index_width);
  note_choice("values", options.flatten.values, usual.flatten.values);
  note_choice("broadcast", problem.broadcast, usual.broadcast);
  note_choice("reorder", which.reorder, Reorder::none);
  if (has_width(problem.op) || (problem.op == Op::mul && problem.broadcast == Broadcast::none))
    note_choice("layout", options.layout, usual.layout);
  if (problem.op == Op::gcn && options.vertices)
    note("vertices", std::to_string(*options.vertices));
  if (options.mpi) note("ranks", std::to_string(Ranks::world().size()));
  if (options.sampling.cold) note("cold", "1");
  if (options.flatten.transpose) note("transpose-a", "1");
  if (problem.transposes_operand) note("transpose-b", "1");
  note("col-modes", column_modes);
  note("dims", shape_text(options.read.dims));
  note("modes", modes_text(options.flatten.modes));
  if (options.read.base) note("base", std::to_string(*options.read.base));
  if (has_width(problem.op) && problem.k != default_k) note("k", std::to_string(problem.k));
  if (options.seed != usual.seed) note("seed", std::to_string(options.seed));
  if (!options.operand_file.empty()) note("x", tensor_name(options.operand_file));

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

Record identify(const std::string& tensor, const Case& which, const RunOptions& options,
                const std::string& column_modes) {
  Record record;
  record.tensor = tensor;
  record.op = name_of(which.problem.op);
  if (has_width(which.problem.op)) record.k = which.problem.k;
  record.dtype = name_of(which.problem.dtype);
  record.format = which.kernel.format->name;
  record.variant = which.kernel.variant->name;
  record.device = name_of(which.kernel.device);
  record.threads = which.problem.threads;
  if (options.mpi) record.ranks = Ranks::world().size();
  record.name = fmt::format("{}/{}/{}/{}/t{}", tensor, record.op, record.format, record.variant,
                            record.threads);
  if (const std::string tail = option_tail(which, options, column_modes); !tail.empty()) {
    record.options = tail;
    record.name += '/' + tail;
  }
  return record;
}

std::vector<Record> with_steps(const Record& whole, Op op) {
  std::vector<Record> records{whole};
  if (op != Op::gcn) return records;
  for (const auto& step : choices(gcn::Step{})) {
    Record& record = records.emplace_back(whole);
    const std::string suffix = fmt::format("/{}", step.name);
    record.name.insert(std::min(whole.tensor.size() + 1 + whole.op.size(), whole.name.size()),
                       suffix);
    record.op += suffix;
  }
  return records;
}

std::string modes_text(const std::vector<int>& modes) {
  return fmt::format("{}", fmt::join(std::set(modes.begin(), modes.end()), ","));
}

}  // namespace spbench
