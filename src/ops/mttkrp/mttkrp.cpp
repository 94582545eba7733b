#include "ops/mttkrp/mttkrp.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/stopwatch.hpp"
#include "ops/kernel_operation.hpp"
#include "ops/mttkrp/tensor_operation.hpp"
#include "ops/mttkrp/tensor_workload.hpp"

namespace spbench {
namespace {

constexpr const char* output_mode_name = "out-mode";

class MttkrpWorkload : public TensorWorkload {
 public:
  using TensorWorkload::TensorWorkload;

  void write_operands(const OperandSource& source, const Team& team) override {
    write_factors(source, team);
  }

  double time_calls(Index calls) override {
    set_exchange_ms(0);
    const std::optional<std::size_t> only_output = problem().output_mode;
    const Stopwatch time;
    for (Index call = 0; call < calls; ++call) {
      for (std::size_t mode = 0; mode < tensor().order; ++mode) {
        if (mode != only_output) share_factor(mode);
      }
      for (const std::size_t mode : packed().output_modes()) multiply(mode);
    }
    return time.elapsed_ms();
  }

  bool calls_only_its_kernel() const override { return true; }
  SparseProbes sparse_probes() override { return probes_for_long_slices(); }

  CheckResult check(Trial trial) override {
    CheckResult whole;
    for (const std::size_t mode : packed().output_modes())
      whole.include(check_product(mode, trial.strictness, trial.key(context().work)));
    return whole;
  }

  CaseResult result(const Matrix& /*source*/) const override {
    CaseResult products;
    for (const std::size_t mode : packed().output_modes()) {
      const auto read = [first = owned_product(mode).data(), dtype = problem().dtype](
                            Range range, Numbers& numbers) {
        load_elements(dtype, first + range.begin * element_bytes(dtype), range.size(), numbers);
      };
      const EntryView view = dense_entries(owned_rows(mode), problem().k, read);
      products.parts.push_back(problem().output_mode ? view : after_mode_number(view, mode));
    }
    return products;
  }

 private:
  EntryView after_mode_number(EntryView view, std::size_t mode) const {
    const auto number = static_cast<Index>(problem().mode_number(mode));
    view.sizes.insert(view.sizes.begin(), number);
    view.read = [number, read = view.read](Range range, Entries& entries) {
      read(range, entries);
      entries.coordinates.emplace(entries.coordinates.begin(), range.size(), number - 1);
    };
    return view;
  }
};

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

class Mttkrp : public TensorOperation {
 public:
  Mttkrp()
      : TensorOperation({.id = Op::mttkrp, .name = "mttkrp", .options = {output_modes_option()}}) {}

  bool cases_depend_on_order(const RunOptions& run) const override {
    return contains(run.output_modes, each_mode);
  }

  std::vector<Problem> variations(Problem problem, const RunOptions& run,
                                  std::size_t order) const override {
    problem = TensorOperation::variations(problem, run, order).front();
    problem.parameters.erase(output_mode_name);
    std::vector<int> present;
    for (std::size_t mode = 0; mode < order; ++mode) present.push_back(problem.mode_number(mode));
    std::vector<int> asked;
    for (const int number : axis(run.output_modes, {all_modes})) {
      const std::vector<int> meant =
          number == each_mode && order > 0 ? present : std::vector{number};
      asked.insert(asked.end(), meant.begin(), meant.end());
    }
    std::vector<Problem> problems;
    for (const int number : axis(asked)) {
      Problem& one = problems.emplace_back(problem);
      if (number == all_modes) continue;
      one.parameters[output_mode_name] = spell_output_mode(number);
      if (order == 0) continue;
      one.output_mode = std::ranges::find(present, number) - present.begin();
      if (one.output_mode == order) {
        throw InputError(fmt::format("--out-mode names mode {}, but the modes are {}", number,
                                     fmt::join(present, ", ")));
      }
    }
    return problems;
  }

  std::unique_ptr<Workload> make_workload(const CaseContext& context) const override {
    refuse_unfit(context);
    return std::make_unique<MttkrpWorkload>(context);
  }
};

}  // namespace

const Operation& mttkrp_operation() {
  static const Mttkrp operation;
  return operation;
}

}  // namespace spbench
