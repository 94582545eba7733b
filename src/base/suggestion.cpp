#include "base/suggestion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.hpp"

namespace spbench {
namespace {

/// The fewest letters to add, drop, change or swap with a neighbour.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    const std::vector<std::size_t> before_last = std::exchange(last, row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        row[j] = std::min(row[j], before_last[j - 2] + 1);
    }
  }
  return row.back();
}

std::string_view without_dashes(std::string_view name) {
  return name.substr(std::min(name.find_first_not_of('-'), name.size()));
}

}  // namespace

std::string did_you_mean(std::string_view given, const std::vector<std::string_view>& names) {
  constexpr std::size_t longest_name = 64;
  const std::string typed = lowercase(without_dashes(given));
  if (typed.size() < 2 || typed.size() > longest_name) return {};
  std::size_t least = std::clamp<std::size_t>(typed.size() / 3, 1, 3) + 1;
  std::string_view closest;
  for (const std::string_view name : names) {
    const std::string known = lowercase(without_dashes(name));
    const bool is_cut_short = typed.size() > 2 && known != typed && known.starts_with(typed);
    const std::size_t distance = is_cut_short ? 1 : edit_distance(typed, known);
    if (distance >= least || name == given) continue;
    least = distance;
    closest = name;
  }
  return closest.empty() ? "" : fmt::format("; did you mean {}?", closest);
}

std::string not_one_of(std::string_view given, const std::vector<std::string_view>& names) {
  return fmt::format("{} is not one of {}{}", excerpt(given), fmt::join(names, ", "),
                     did_you_mean(given, names));
}

}  // namespace spbench
