#include "report/focus.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "results/ranking.hpp"

namespace spbench::report {
namespace {

/// The 97.5% quantile of Student's distribution. Past the table, the formula is within 0.002.
double student_quantile(std::size_t degrees_of_freedom) {
  constexpr std::array table{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228};
  if (degrees_of_freedom <= table.size()) return table.at(degrees_of_freedom - 1);
  const auto degrees = static_cast<double>(degrees_of_freedom);
  return 1.96 + 2.37 / degrees + 3 / (degrees * degrees);
}

std::optional<Duel::Round> play_round(const Subject& subject, const std::string& kernel,
                                      const std::string& rival) {
  const Record* own = subject.find(kernel);
  const Record* other = subject.find(rival);
  if (own == nullptr || other == nullptr || own == other) return std::nullopt;
  Duel::Round round{
      &subject,
      rival,
      speed_up_over(*other, *own),
      Duel::Outcome::tie,
      own->compute_lo_ms && other->compute_lo_ms && own->compute_hi_ms && other->compute_hi_ms,
      is_noisy(*own) || is_noisy(*other)};
  const Gap gap = gap_between(*own, *other);
  if (gap == Gap::unclear) round.outcome = Duel::Outcome::unclear;
  if (gap == Gap::clear)
    round.outcome = round.speed_up.value > 1 ? Duel::Outcome::win : Duel::Outcome::loss;
  return round;
}

/// The gain of an ordering must not be credited to a kernel, so all are compared under one. It is
/// none, if the kernel in focus was timed that way.
std::string ordering_to_compare(const Subject& subject, const std::string& name) {
  std::set<std::string> orderings;
  for (const std::string& kernel : subject.ranking()) {
    if (is_named(*subject.find(kernel), name))
      orderings.insert(reordering_of(*subject.find(kernel)));
  }
  return orderings.empty() ? "" : *orderings.begin();
}

std::vector<std::pair<std::string, Duel>> duel_each(const Comparison& comparison,
                                                    const std::vector<std::string>& own_kernels,
                                                    const std::string& name) {
  std::map<std::string, Duel> by_rival;

  for (std::size_t i = 0; i < own_kernels.size(); ++i) {
    const Subject& subject = comparison.subjects[i];
    const Record* own = subject.find(own_kernels[i]);
    if (own == nullptr) continue;
    for (const std::string& rival : subject.ranking()) {
      const Record& other = *subject.find(rival);
      if (is_named(other, name) || reordering_of(other) != reordering_of(*own)) continue;
      by_rival[rival].rounds.resize(own_kernels.size());
      by_rival[rival].rounds[i] = play_round(subject, own_kernels[i], rival);
    }
  }
  std::vector<std::pair<std::string, Duel>> duels(by_rival.begin(), by_rival.end());
  std::ranges::stable_sort(duels, {}, [&](const auto& duel) {
    return std::pair(comparison.own_kernels.contains(duel.first),
                     duel.second.mean().value_or(Estimate{}).value);
  });
  return duels;
}

}  // namespace

std::size_t Duel::count() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(rounds, [](const auto& round) { return round.has_value(); }));
}

std::size_t Duel::count(Outcome outcome) const {
  return static_cast<std::size_t>(std::ranges::count_if(
      rounds, [&](const auto& round) { return round && round->outcome == outcome; }));
}

std::optional<Estimate> Duel::mean() const {
  TensorMean values;
  TensorMean lows;
  TensorMean highs;
  for (const std::optional<Round>& round : rounds) {
    if (!round) continue;
    values.add(*round->subject, round->speed_up.value);
    lows.add(*round->subject, round->speed_up.interval.low);
    highs.add(*round->subject, round->speed_up.interval.high);
  }
  const std::vector<double> ratios = values.by_tensor();
  if (ratios.empty()) return std::nullopt;
  if (ratios.size() == 1) return Estimate{values.value(), {lows.value(), highs.value()}};
  const double middle = geometric_mean(ratios);
  double squares = 0;
  for (const double ratio : ratios) squares += std::pow(std::log(ratio / middle), 2);
  const auto n = static_cast<double>(ratios.size());
  const double factor =
      std::exp(student_quantile(ratios.size() - 1) * std::sqrt(squares / (n - 1) / n));
  return Estimate{middle, {middle / factor, middle * factor}};
}

std::string Duel::verdict(const std::string& kernel, const std::string& rival) const {
  return fmt::format("{} is {:.2f} times as fast as {}{}", kernel,
                     mean().value_or(Estimate{}).value, rival,
                     count() > 1 ? " in the geometric mean" : "");
}

std::string Duel::finding(const std::string& kernel, const std::string& rival) const {
  using enum Outcome;
  const auto [low, high] = mean().value_or(Estimate{}).interval;
  const auto bound = [](double ratio) {
    return ratio < 1e4 ? fmt::format("{:.2f}", ratio) : fmt::format("{:.1e}", ratio);
  };
  return fmt::format(
      "{}{}, with {}, {} and {}.{}", verdict(kernel, rival),
      low < high ? fmt::format(" (95% interval {} to {})", bound(low), bound(high)) : "",
      counted(count(win), "win", "wins"), counted(count(tie), "tie", "ties"),
      counted(count(loss), "loss", "losses"),
      count(unclear) == 0
          ? ""
          : fmt::format(" {} too noisy to tell.", counted(count(unclear), "more is", "more are")));
}

Focus::Focus(const Comparison& comparison, const std::string& name) {
  for (const Subject& subject : comparison.subjects) {
    std::string own;
    std::string best_other;
    const std::string ordering = ordering_to_compare(subject, name);
    for (const std::string& kernel : subject.ranking()) {
      if (reordering_of(*subject.find(kernel)) != ordering) {
        leaves_out_orderings = true;
        continue;
      }
      std::string& place = is_named(*subject.find(kernel), name) ? own : best_other;
      if (place.empty()) place = kernel;
    }
    kernels.push_back(own);
    const Record* base = subject.find(subject.baseline);
    const bool is_alike = base != nullptr && reordering_of(*base) == ordering;
    with_baseline.rounds.push_back(play_round(subject, own, is_alike ? subject.baseline : ""));
    with_best_other.rounds.push_back(play_round(subject, own, best_other));
  }
  with_each = duel_each(comparison, kernels, name);
}

std::vector<Series> Focus::series(const std::string& baseline) const {
  std::vector<std::string> names{usual_kernel()};
  for (const auto& [rival, duel] : with_each) names.push_back(rival);
  return choose_series(names, baseline, names.front());
}

std::string Focus::usual_kernel() const {
  return std::ranges::max(kernels, {}, [&](const std::string& kernel) {
    return kernel.empty() ? 0 : std::ranges::count(kernels, kernel);
  });
}

}  // namespace spbench::report
