#include "bench/plan/operation_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "bench/plan/run_options.hpp"
#include "bench/plan/second_tensor.hpp"
#include "data/io/bytes/file_names.hpp"
#include "kernels/primitives/mul/broadcast.hpp"
#include "kernels/primitives/spgemm/spgemm.hpp"

namespace spbench {
namespace {

constexpr const char* output_mode_name = "out-mode";
constexpr const char* core_name = "core";

void add_output_mode(RunOptions& run, const std::string& word) {
  if (word == "each") {
    run.output_modes.push_back(each_mode);
  } else if (word == "all") {
    run.output_modes.push_back(all_modes);
  } else if (const int mode = parse_number<int>(word); mode >= 1) {
    run.output_modes.push_back(mode);
  } else {
    throw InputError("modes count from 1");
  }
}

std::string spell_output_mode(int mode) {
  if (mode == each_mode) return "each";
  return mode == all_modes ? "all" : std::to_string(mode);
}

Option output_modes_option() {
  const auto spell = [](const RunOptions& run) {
    Option::Words words;
    for (const int mode : run.output_modes) words.push_back(spell_output_mode(mode));
    return words;
  };
  return Option{output_mode_name,
                Option::Takes::list,
                "LIST",
                "For mttkrp and ttmc: the output modes, each timed as a separate case. 'each' "
                "lists every mode; 'all' is a single case that computes them all in turn [all]",
                add_output_mode,
                spell}
      .suggesting({"each", "all"});
}

Option core_option() {
  const auto spell = [](const RunOptions& run) {
    Option::Words words;
    for (const std::vector<Index>& core : run.cores) words.push_back(shape_text(core));
    return words;
  };
  const auto is_valid = [](const RunOptions& run) {
    return std::ranges::all_of(run.cores, [](const std::vector<Index>& core) {
      return core.size() > 1 && std::ranges::min(core) >= 1 && std::ranges::max(core) <= INT32_MAX;
    });
  };
  return Option{
      core_name,
      Option::Takes::list,
      "LIST",
      "For ttmc and tucker: a rank for each mode, as in 10x10x5, in place of --rank",
      [](RunOptions& run, const std::string& word) { add_sizes(word, run.cores.emplace_back()); },
      spell}
      .requiring(is_valid, "takes a rank of 1 or more for each mode, as in 10x10x5");
}

struct OwnOption {
  std::vector<Op> ops;
  Option option;
  /// Its value in a case's name, if that is not its own spelling.
  std::string (*in_name)(const RunOptions&) = nullptr;
};

std::vector<OwnOption> declare_options() {
  const RunOptions usual;
  const std::vector decompositions{Op::cp, Op::tucker, Op::cp_apr};
  return {
      {{Op::mul},
       choice_option(
           broadcast_option, SPBENCH_OPTION_FIELD(broadcast),
           "For mul: the shape of the dense operand. 'none' is a full matrix, 'row' is one row "
           "used for every row, and 'col' is one column used for every column")},
      {{Op::gcn},
       option("vertices", SPBENCH_OPTION_FIELD(vertices), "N",
              "For gcn: run on a random sample of N of the graph's vertices [all vertices]")
           .requiring([](const RunOptions& run) { return run.vertices.value_or(1) >= 1; },
                      "must be at least 1")},
      {{Op::mttkrp, Op::ttmc}, output_modes_option()},
      {{Op::ttmc, Op::tucker}, core_option()},
      {decompositions,
       option("iterations", SPBENCH_OPTION_FIELD(iterations), "N",
              fmt::format("For cp, tucker and cp-apr: stop after this many iterations [{}]",
                          usual.iterations))
           .requiring([](const RunOptions& run) { return run.iterations >= 1; },
                      "must be at least 1")},
      {decompositions,
       option("tolerance", SPBENCH_OPTION_FIELD(tolerance), "X",
              "For cp and tucker: stop early if an iteration changes the fit by less than this. "
              "For cp-apr: stop if the KKT conditions hold to within this [0]")
           .requiring([](const RunOptions& run) { return run.tolerance >= 0; },
                      "must be a number, 0 or more")},
      {{Op::cp},
       flag_option("nonnegative", SPBENCH_OPTION_FIELD(nonnegative),
                   "For cp: keep the factors at 0 or above")},
      {{Op::cp_apr},
       option("inner-iterations", SPBENCH_OPTION_FIELD(inner_iterations), "N",
              fmt::format("For cp-apr: the most updates of one mode in an iteration [{}]",
                          usual.inner_iterations))
           .requiring([](const RunOptions& run) { return run.inner_iterations >= 1; },
                      "must be at least 1")},
      {{Op::spgemm},
       option("with", SPBENCH_OPTION_FIELD(with), "FILE",
              "For spgemm: the second tensor [the tensor itself]")
           .naming_input_file(),
       [](const RunOptions& run) { return tensor_name(run.with); }},
      {{Op::spgemm},
       option("with-modes", SPBENCH_OPTION_FIELD(with_modes), "LIST",
              "For spgemm: the second tensor's modes that are summed over, paired in order with "
              "--col-modes [with --with its first modes, which gives A B; otherwise the column "
              "modes, which gives A times its transpose]")
           .requiring(
               [](const RunOptions& run) {
                 return std::ranges::all_of(run.with_modes, [](int mode) { return mode >= 1; });
               },
               "counts modes from 1"),
       [](const RunOptions& run) { return fmt::to_string(fmt::join(paired_modes(run), ",")); }},
      {{Op::spgemm},
       flag_option(reuse_structure_option, SPBENCH_OPTION_FIELD(reuse_structure),
                   "For spgemm: find the result's structure once, and time only its values")}};
}

const std::vector<OwnOption>& declared_options() {
  static const std::vector<OwnOption> declared = declare_options();
  return declared;
}

bool takes_option_named(const Operation& op, std::string_view name) {
  return std::ranges::any_of(declared_options(), [&](const OwnOption& own) {
    return own.option.name == name && contains(own.ops, op.id);
  });
}

Case with_core(Case which, const std::vector<Index>& core, std::size_t order) {
  if (order > 0 && core.size() != order)
    throw InputError(fmt::format("--core {} has {} ranks, but the tensor has {} modes",
                                 shape_text(core), core.size(), order));
  which.problem.core = core;
  which.problem.k = std::ranges::max(core);
  which.settings[core_name] = which.problem.parameters[core_name] = shape_text(core);
  return which;
}

std::vector<Case> for_each_output_mode(Case which, const std::vector<int>& listed,
                                       std::size_t order) {
  which.problem.parameters.erase(output_mode_name);
  std::vector<int> present;
  for (std::size_t mode = 0; mode < order; ++mode)
    present.push_back(which.problem.mode_number(mode));
  std::vector<int> asked;
  for (const int number : axis(listed, {all_modes})) {
    const std::vector<int> meant = number == each_mode && order > 0 ? present : std::vector{number};
    asked.insert(asked.end(), meant.begin(), meant.end());
  }
  std::vector<Case> cases;
  for (const int number : axis(asked)) {
    Problem& problem = cases.emplace_back(which).problem;
    if (number == all_modes) continue;
    problem.parameters[output_mode_name] = spell_output_mode(number);
    if (order == 0) continue;
    problem.output_mode = std::ranges::find(present, number) - present.begin();
    if (problem.output_mode == order) {
      throw InputError(fmt::format("--out-mode names mode {}, but the modes are {}", number,
                                   fmt::join(present, ", ")));
    }
  }
  return cases;
}

}  // namespace

std::vector<Option> operation_options() {
  std::vector<Option> all;
  for (const OwnOption& own : declared_options()) all.push_back(own.option);
  return all;
}

bool takes_option(const Operation& op, const Option& option) {
  return takes_option_named(op, option.name);
}

bool takes_core(const Operation& op) { return takes_option_named(op, core_name); }

std::vector<Case> with_own_options(Case which, const RunOptions& options, std::size_t order) {
  const Operation& op = *which.op;
  for (const auto& [ops, option, in_name] : declared_options()) {
    if (!contains(ops, op.id)) continue;
    const std::string value = fmt::format("{}", fmt::join(option.spell(options), ","));
    if (!value.empty()) which.settings[option.name] = value;
    if (option.is_given(options))
      which.problem.parameters[option.name] = in_name != nullptr ? in_name(options) : value;
  }
  op.normalize(which.problem);
  which.wants_steps = options.steps;
  std::vector<Case> cases{which};
  if (which.settings.contains(output_mode_name))
    cases = for_each_output_mode(which, options.output_modes, order);
  if (!which.settings.contains(core_name)) return cases;
  std::vector<Case> all;
  for (const std::vector<Index>& core : axis(options.cores)) {
    for (const Case& one : cases) all.push_back(with_core(one, core, order));
  }
  return all;
}

}  // namespace spbench
