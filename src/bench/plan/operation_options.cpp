#include "bench/plan/operation_options.hpp"

#include "base/lists.hpp"
#include "kernels/primitives/mul/broadcast.hpp"

namespace spbench {
namespace {

constexpr const char* output_mode_name = "out-mode";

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
                "For mttkrp: the output modes, each timed as a separate case. 'each' lists every\n"
                "mode; 'all' is a single case that computes every mode in turn [all]",
                add_output_mode,
                spell}
      .suggesting({"each", "all"});
}

std::map<Op, std::vector<Option>> declare_options() {
  return {
      {Op::mul,
       {choice_option(
           broadcast_option, SPBENCH_OPTION_FIELD(broadcast),
           "For mul: the shape of the dense operand. 'none' is a full matrix, 'row' is one row\n"
           "used for every row, and 'col' is one column used for every column")}},
      {Op::gcn,
       {option("vertices", SPBENCH_OPTION_FIELD(vertices), "N",
               "For gcn: run on a random sample of N of the graph's vertices [all vertices]")
            .requiring([](const RunOptions& run) { return run.vertices.value_or(1) >= 1; },
                       "must be at least 1")}},
      {Op::mttkrp, {output_modes_option()}},
      {Op::cp,
       {option("iterations", SPBENCH_OPTION_FIELD(iterations), "N",
               fmt::format("For cp: stop after this many iterations [{}]", RunOptions().iterations))
            .requiring([](const RunOptions& run) { return run.iterations >= 1; },
                       "must be at least 1"),
        option("tolerance", SPBENCH_OPTION_FIELD(tolerance), "X",
               "For cp: stop early if an iteration changes the fit by less than this [0]")
            .requiring([](const RunOptions& run) { return run.tolerance >= 0; },
                       "must be a number, 0 or more")}}};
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

const std::vector<Option>& own_options(const Operation& op) {
  static const auto declared = declare_options();
  static const std::vector<Option> none;
  return declared.contains(op.id) ? declared.at(op.id) : none;
}

std::vector<Case> with_own_options(Case which, const RunOptions& options, std::size_t order) {
  for (const Option& option : own_options(*which.op)) {
    const std::string value = fmt::format("{}", fmt::join(option.spell(options), ","));
    if (!value.empty()) which.settings[option.name] = value;
    if (option.is_given(options)) which.problem.parameters[option.name] = value;
  }
  which.op->normalize(which.problem);
  if (!which.settings.contains(output_mode_name)) return {which};
  return for_each_output_mode(which, options.output_modes, order);
}

}  // namespace spbench
