#include "results/judge/evidence.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "results/build_stamps.hpp"
#include "results/ranking.hpp"

namespace spbench {
namespace {

const Record* find_fault(const CaseRuns& runs) {
  const auto found = std::ranges::find_if(runs.others, is_fault);
  return found == runs.others.end() ? nullptr : &*found;
}

std::string why_unmeasured(const Record& record) {
  if (record.status == Status::ok) return "it has no value for the field that --metric names";
  return fmt::format("{}: {}", name_of(record.status), short_reason(record));
}

CaseRuns& runs_of(MatchedCase& matched, Evidence::Side side) {
  return side == Evidence::Side::before ? matched.before : matched.after;
}

/// `field` is a member or a function.
template <class Field>
void warn_if_different(const std::vector<MatchedCase>& cases, Field field, std::string_view what,
                       Observer& observer) {
  std::set<std::string> before;
  std::set<std::string> after;
  const auto collect = [&](const CaseRuns& runs, std::set<std::string>& values) {
    for (const Record& record : runs.measured) {
      const std::optional<std::string> value = std::invoke(field, record);
      if (value && !value->empty()) values.insert(*value);
    }
  };
  for (const MatchedCase& matched : cases) {
    if (matched.verdict_by_status()) continue;
    collect(matched.before, before);
    collect(matched.after, after);
  }
  if (before.empty() || after.empty() || (before == after && before.size() == 1)) return;
  observer.on_warning(fmt::format("the {} differs, which may explain a change: old {}; new {}",
                                  what, fmt::join(before, " and "), fmt::join(after, " and ")));
}

std::optional<std::string> flags_in_words(const Record& record) {
  const std::optional<std::string> flags = compiler_flags_of(record);
  return flags == "" ? "the default" : flags;
}

}  // namespace

std::vector<double> CaseRuns::values(const Metric& metric) const {
  std::vector<double> values;
  for (const Record& record : measured) values.push_back(metric.of(record).value_or(0));
  return values;
}

std::optional<CaseVerdict> MatchedCase::verdict_by_status() const {
  const auto verdict = [&](Verdict which, const std::string& note) {
    return CaseVerdict{.name = name, .verdict = which, .note = note};
  };
  if (const Record* fault = find_fault(after))
    return verdict(Verdict::wrong, why_unmeasured(*fault));
  if (before.measured.empty()) {
    return verdict(Verdict::added,
                   before.others.empty() ? "" : "it was " + why_unmeasured(before.others.front()));
  }
  if (after.measured.empty()) return verdict(Verdict::missing, gap().value_or(""));
  return std::nullopt;
}

std::optional<std::string> MatchedCase::gap() const {
  if (!after.others.empty()) return why_unmeasured(after.others.front());
  if (after.measured.empty()) return "the new results do not have this case";
  if (after.has_absence) return "some new runs do not have this case";
  return std::nullopt;
}

bool MatchedCase::is_idle() const {
  return before.measured.empty() && after.measured.empty() && find_fault(after) == nullptr;
}

void Evidence::add(Side side, const std::vector<Record>& records) {
  for (const Record& record : records) {
    if (record.fingerprint) {
      const std::string& known =
          fingerprints_.emplace(record.name, *record.fingerprint).first->second;
      if (known != *record.fingerprint) {
        throw InputError(fmt::format(
            "{}: the input has changed, from fingerprint {} to {}, so its times cannot be compared",
            record.name, known, *record.fingerprint));
      }
    }
    const auto [place, is_first] = positions_.emplace(record.name, cases_.size());
    if (is_first) cases_.push_back({record.name, {}, {}});
    CaseRuns& runs = runs_of(cases_[place->second], side);
    const bool is_measured = record.status == Status::ok && metric_.of(record);
    (is_measured ? runs.measured : runs.others).emplace_back(record).samples_ms = {};
  }
}

void Evidence::add_process(Side side, const std::vector<Record>& records) {
  add(side, records);
  std::set<std::string_view> names;
  for (const Record& record : records) names.insert(record.name);
  for (MatchedCase& matched : cases_) {
    if (!names.contains(matched.name)) runs_of(matched, side).has_absence = true;
  }
}

void Evidence::infer_absences() {
  std::size_t old_runs = 0;
  std::size_t new_runs = 0;
  for (const MatchedCase& matched : cases_) old_runs = std::max(old_runs, matched.before.count());
  for (const MatchedCase& matched : cases_) {
    if (matched.before.count() == old_runs) new_runs = std::max(new_runs, matched.after.count());
  }
  for (MatchedCase& matched : cases_)
    matched.after.has_absence =
        matched.before.count() == old_runs && matched.after.count() < new_runs;
}

Judgement Evidence::judge(const JudgeOptions& options,
                          const std::function<CaseVerdict(const MatchedCase&)>& by_figures) const {
  Judgement judgement{options};
  for (const MatchedCase& matched : cases_) {
    if (matched.is_idle()) continue;
    const std::optional<CaseVerdict> by_status = matched.verdict_by_status();
    CaseVerdict& one = judgement.cases.emplace_back(by_status ? *by_status : by_figures(matched));
    if (const std::optional<std::string> gap = matched.gap(); gap && !by_status) {
      one.note = *gap;
      // A gap that is allowed must not excuse the runs that there are.
      if (!options.allows_missing) one.verdict = Verdict::missing;
    }
    const auto& timed =
        matched.after.measured.empty() ? matched.before.measured : matched.after.measured;
    if (const std::string caveats = timed.empty() ? "" : caveats_of(timed.front());
        !caveats.empty())
      one.note += (one.note.empty() ? "" : "; ") + caveats;
  }
  if (count_comparable() == 0 && !judgement.has_failure()) {
    throw InputError(fmt::format(
        "no case has a {} on both sides, so there is nothing to judge; cases are matched by name",
        metric_.name()));
  }
  return judgement;
}

std::size_t Evidence::count_comparable() const {
  return static_cast<std::size_t>(std::ranges::count_if(
      cases_, [](const MatchedCase& matched) { return !matched.verdict_by_status(); }));
}

void Evidence::remark(Observer& observer) const {
  warn_if_different(cases_, &Record::cpu, "CPU", observer);
  warn_if_different(cases_, &Record::gpu, "GPU", observer);
  warn_if_different(cases_, &Record::compiler, "compiler", observer);
  warn_if_different(cases_, flags_in_words, "choice of compiler flags", observer);
  const auto idle = static_cast<std::size_t>(std::ranges::count_if(cases_, &MatchedCase::is_idle));
  if (idle == 0) return;
  observer.on_note(fmt::format("neither side has a {} for {}, such as {}", metric_.name(),
                               counted(idle, "case", "cases"),
                               std::ranges::find_if(cases_, &MatchedCase::is_idle)->name));
}

}  // namespace spbench
