#include "data/tensor/numbers.hpp"

#include <cmath>

namespace spbench {
namespace {

__extension__ using WideInteger = __int128;

bool is_whole(double value) { return std::abs(value) < 0x1p100 && std::trunc(value) == value; }

}  // namespace

void Numbers::accumulate(Index from, Index to) {
  const double first = values[to];
  const double second = values[from];
  const double sum = values[to] += second;
  if (!extras.empty()) extras[to] += extras[from];
  if (is_complex || std::abs(sum) < exact_integer_limit || !std::isfinite(sum)) return;
  const double absorbed = sum - first;
  set_extra(to, extra(to) + (first - (sum - absorbed)) + (second - absorbed));
}

void Numbers::set_integer(Index i, std::int64_t integer) {
  values[i] = static_cast<double>(integer);
  set_extra(i, static_cast<double>(integer - static_cast<WideInteger>(values[i])));
}

std::optional<std::int64_t> Numbers::integer(Index i) const {
  if (imaginary(i) != 0 || !is_whole(values[i]) || !is_whole(extra(i))) return std::nullopt;
  const auto whole = static_cast<WideInteger>(values[i]) + static_cast<WideInteger>(extra(i));
  if (whole < INT64_MIN || whole > INT64_MAX) return std::nullopt;
  return static_cast<std::int64_t>(whole);
}

}  // namespace spbench
