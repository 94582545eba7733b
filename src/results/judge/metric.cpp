#include "results/judge/metric.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "base/suggestion.hpp"
#include "base/text.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

bool names_rate(std::string_view field) { return field == "gflops" || field == "gbps"; }

std::vector<std::string_view> metric_names() {
  std::vector<std::string_view> names;
  const Record blank;
  for_each_field(blank, [&](std::string_view field, const auto& /*value*/) {
    if (field.ends_with("_ms") || field.ends_with("_bytes") || names_rate(field))
      names.push_back(field);
  });
  return names;
}

}  // namespace

Metric::Metric(std::string name) : name_(std::move(name)) {
  if (std::ranges::count(metric_names(), name_) == 0)
    throw InputError(not_one_of(name_, metric_names()));
}

std::vector<std::string> Metric::names() {
  const std::vector<std::string_view> all = metric_names();
  return {all.begin(), all.end()};
}

bool Metric::is_rate() const { return names_rate(name_); }

std::optional<double> Metric::of(const Record& record) const {
  std::optional<double> value;
  for_each_field(record, [&]<class T>(const char* field, const T& member) {
    if constexpr (std::is_same_v<T, std::optional<double>> ||
                  std::is_same_v<T, std::optional<std::uint64_t>>) {
      if (field == name_ && member) value = static_cast<double>(*member);
    }
  });
  return value && std::isfinite(*value) ? value : std::nullopt;
}

double Metric::cost(double value) const {
  // A phase that a case does not have takes 0 ms, and two of those are alike.
  constexpr double least = 1e-9;
  return (is_rate() ? -1 : 1) * std::log(std::max(value, least));
}

std::optional<Interval> Metric::uncertainty(const Record& record) const {
  if (!(name_.starts_with("compute_") || is_rate()) || !relative_spread(record))
    return std::nullopt;
  const auto offset = [&](const std::optional<double>& ms) {
    return Metric().cost(ms.value_or(0) / record.compute_ms.value_or(1));
  };
  return Interval{offset(record.compute_lo_ms), offset(record.compute_hi_ms)};
}

}  // namespace spbench
