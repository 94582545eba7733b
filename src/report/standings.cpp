#include "report/standings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "base/timing/statistics.hpp"

namespace spbench::report {
namespace {

void compare_with_baseline(const Comparison& comparison, Standing& standing) {
  TensorMean speed_ups;
  std::vector<double> paybacks;
  for (const Subject& subject : comparison.subjects) {
    if (subject.find(standing.kernel) == nullptr || subject.baseline.empty()) continue;
    speed_ups.add(subject, subject.ms(subject.baseline) / subject.ms(standing.kernel));
    const std::optional<Payback> payback = payback_on(subject, standing.kernel);
    paybacks.push_back(payback && payback->calls ? static_cast<double>(*payback->calls) : HUGE_VAL);
  }
  if (paybacks.empty()) return;
  standing.speed_up = speed_ups.value();
  if (const double calls = summarize(paybacks).median; std::isfinite(calls))
    standing.payback_calls = calls;
}

}  // namespace

std::vector<Standing> list_standings(const Comparison& comparison) {
  std::map<std::string, Standing> by_kernel;
  std::map<std::string, double> lead_over_slowest;
  std::map<std::string, double> subjects_of_tensor;
  for (const Subject& subject : comparison.subjects) ++subjects_of_tensor[subject.tensor];
  for (const Subject& subject : comparison.subjects) {
    const std::vector<std::string> ranking = subject.ranking();
    for (const std::string& kernel : ranking) {
      Standing& standing = by_kernel.emplace(kernel, Standing{kernel}).first->second;
      standing.lags.push_back(subject.ms(kernel) / subject.ms(ranking.front()));
      lead_over_slowest[kernel] += std::log(subject.ms(ranking.back()) / subject.ms(kernel)) /
                                   subjects_of_tensor[subject.tensor];
    }
    ++by_kernel.at(ranking.front()).wins;
  }
  std::vector<Standing> standings;
  for (auto& [kernel, standing] : by_kernel) {
    compare_with_baseline(comparison, standing);
    standings.push_back(standing);
  }
  std::ranges::stable_sort(standings, std::greater(), [&](const Standing& one) {
    const bool runs_on_most = 2 * one.lags.size() > comparison.subjects.size();
    return std::tuple(!comparison.faulty_kernels.contains(one.kernel), runs_on_most,
                      lead_over_slowest[one.kernel]);
  });
  return standings;
}

double geometric_mean(const std::vector<double>& ratios) {
  double sum = 0;
  for (const double ratio : ratios) sum += std::log(ratio);
  return std::exp(sum / static_cast<double>(ratios.size()));
}

std::vector<double> TensorMean::by_tensor() const {
  std::vector<double> means;
  for (const auto& [tensor, ratios] : ratios_) means.push_back(geometric_mean(ratios));
  return means;
}

std::optional<Payback> payback_on(const Subject& subject, const std::string& kernel) {
  if (subject.find(kernel) == nullptr || subject.baseline.empty()) return std::nullopt;
  return payback_of(*subject.find(kernel), *subject.find(subject.baseline));
}

}  // namespace spbench::report
