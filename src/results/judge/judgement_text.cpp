#include "results/judge/judgement_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/json_value.hpp"
#include "results/grid.hpp"
#include "results/ranking.hpp"

namespace spbench {
namespace {

std::string as_percent(double ratio) { return percent_change(ratio, 1); }

Grid tabulate_verdicts(const Judgement& judgement) {
  constexpr auto left = Grid::Align::left;
  Grid grid{{{"case", left},
             {"old"},
             {"new"},
             {"change"},
             {"interval"},
             {"verdict", left},
             {"note", left}},
            {},
            Grid::Highlight::bad};
  std::vector<CaseVerdict> cases = judgement.cases;
  std::ranges::stable_sort(cases, {}, &CaseVerdict::verdict);
  for (const CaseVerdict& one : cases) {
    grid.rows.push_back(
        {{one.name, one.old_value ? rounded(*one.old_value) : "",
          one.new_value ? rounded(*one.new_value) : "", one.ratio ? as_percent(*one.ratio) : "",
          one.interval ? as_percent(one.interval->low) + " to " + as_percent(one.interval->high)
                       : "",
          std::string(name_of(one.verdict)), one.note},
         judgement.fails(one.verdict)});
  }
  return grid;
}

std::string describe_method(const Judgement& judgement) {
  return fmt::format("The figures are {}, and the threshold is {}%. {}",
                     judgement.options.metric.name(), judgement.options.threshold_percent,
                     judgement.method);
}

}  // namespace

std::string summarize_judgement(const Judgement& judgement) {
  std::vector<std::string> counts;
  for (const auto& [name, verdict] : choices(Verdict{})) {
    if (const std::size_t count = judgement.count(verdict); count > 0)
      counts.push_back(fmt::format("{} {}", count, name));
  }
  const char* unfailed = judgement.count(Verdict::inconclusive) > 0 ? "Inconclusive" : "Passed";
  return fmt::format("{}: {}.", judgement.has_failure() ? "Failed" : unfailed,
                     fmt::join(counts, ", "));
}

std::string judgement_as_table(const Judgement& judgement, TextStyle style) {
  return fmt::format(
      "{}\n{}\n", tabulate_verdicts(judgement).as_text(style),
      fit_lines(describe_method(judgement) + '\n' + summarize_judgement(judgement), style.width));
}

std::string judgement_as_markdown(const Judgement& judgement,
                                  const std::vector<std::string>& warnings) {
  std::string text = fmt::format("**{}**\n\n{}\n{}\n", summarize_judgement(judgement),
                                 tabulate_verdicts(judgement).as_markdown(),
                                 escape_markdown(describe_method(judgement)));
  for (const std::string& warning : warnings)
    text += "\nWarning: " + escape_markdown(warning) + ".\n";
  return text;
}

std::string judgement_as_json(const Judgement& judgement) {
  Json cases = Json::array();
  for (const CaseVerdict& one : judgement.cases) {
    cases.push_back({{"name", one.name},
                     {"ratio", or_null(one.ratio)},
                     {"lo", one.interval ? Json(one.interval->low) : Json()},
                     {"hi", one.interval ? Json(one.interval->high) : Json()},
                     {"verdict", name_of(one.verdict)},
                     {"old", or_null(one.old_value)},
                     {"new", or_null(one.new_value)},
                     {"note", one.note.empty() ? Json() : Json(one.note)}});
  }
  return json_text({{"passed", !judgement.has_failure()},
                    {"summary", summarize_judgement(judgement)},
                    {"metric", judgement.options.metric.name()},
                    {"threshold_percent", judgement.options.threshold_percent},
                    {"method", judgement.method},
                    {"cases", cases}},
                   2) +
         '\n';
}

}  // namespace spbench
