#include "results/judge/rank_test.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace spbench {
namespace {

/// Up to this many differences the exact distribution is quick to work out.
constexpr std::size_t most_for_exact = 900;

/// The chance of each value of U: the number of the m x n differences that are below the shift.
std::vector<double> exact_chances(std::size_t m, std::size_t n) {
  // by_size[j] is the distribution for samples of i and j. The largest of them all is one of the
  // i, and then adds j to U, or it is one of the j.
  std::vector<std::vector<double>> by_size(n + 1, {1.0});
  for (std::size_t i = 1; i <= m; ++i) {
    for (std::size_t j = 1; j <= n; ++j) {
      const double fraction = static_cast<double>(i) / static_cast<double>(i + j);
      std::vector<double> chances(i * j + 1);
      for (std::size_t u = 0; u < by_size[j].size(); ++u) chances[u + j] = fraction * by_size[j][u];
      for (std::size_t u = 0; u < by_size[j - 1].size(); ++u)
        chances[u] += (1 - fraction) * by_size[j - 1][u];
      by_size[j] = std::move(chances);
    }
  }
  return by_size[n];
}

}  // namespace

std::size_t rank_sum_cutoff(std::size_t m, std::size_t n, double error_rate) {
  std::size_t cutoff = 0;
  if (m * n <= most_for_exact) {
    const std::vector<double> chances = exact_chances(m, n);
    for (double tail = chances[0]; tail <= error_rate / 2;) tail += chances[++cutoff];
    return cutoff;
  }
  const auto pairs = static_cast<double>(m * n);
  const double deviation = std::sqrt(pairs * static_cast<double>(m + n + 1) / 12);
  const auto both_tails = [&] {
    const double distance = (pairs / 2 - static_cast<double>(cutoff) - 0.5) / deviation;
    return std::erfc(distance / std::numbers::sqrt2);
  };
  while (both_tails() <= error_rate) ++cutoff;
  return cutoff;
}

Change estimate_shift(const std::vector<double>& before, const std::vector<double>& after,
                      double error_rate) {
  std::vector<double> differences;
  for (const double a : after) {
    for (const double b : before) differences.push_back(a - b);
  }
  std::ranges::sort(differences);
  Change change{summarize(differences).median, std::nullopt};
  if (const std::size_t cutoff = rank_sum_cutoff(before.size(), after.size(), error_rate);
      cutoff > 0)
    change.interval = {differences[cutoff - 1], differences[differences.size() - cutoff]};
  return change;
}

}  // namespace spbench
