#include "report/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spbench::report {
namespace {

/// The numbers that begin with these digits, from the last up to `low` to the first from `high` on.
std::vector<double> round_numbers(const std::vector<double>& digits, double low, double high) {
  std::vector<double> numbers;
  for (int power = static_cast<int>(std::floor(std::log10(low))) - 1;; ++power) {
    for (const double digit : digits) {
      const double number = digit * std::pow(10, power);
      if (number <= low) numbers.clear();
      numbers.push_back(number);
      if (number >= high && numbers.size() > 1) return numbers;
    }
  }
}

/// The least of 1, 2 and 5 times a power of ten that covers the length in six steps.
double tick_step(double length) {
  const double decade = std::pow(10, std::floor(std::log10(length / 6)));
  double step = decade;
  for (const double factor : {2, 5, 10}) {
    if (length / step > 6) step = factor * decade;
  }
  return step;
}

}  // namespace

double Axis::fraction(double value) const {
  const double part = is_logarithmic ? std::log(std::max(value, low) / low) / std::log(high / low)
                                     : (value - low) / (high - low);
  return std::isnan(part) ? 0 : std::clamp(part, 0.0, 1.0);
}

Axis linear_axis(std::string title, double high, const std::string& unit) {
  const double step = tick_step(high);
  const int steps = static_cast<int>(std::ceil(high / step));
  Axis axis{std::move(title), 0, steps * step};
  for (int i = 0; i <= steps; ++i)
    axis.ticks.emplace_back(i * step, fmt::format("{:g}{}", i * step, unit));
  return axis;
}

Axis span_axis(std::string title, double low, double high) {
  const double step = tick_step(std::max({high - low, std::abs(high) * 1e-4, 1e-9}));
  const double first = std::floor(low / step);
  const int steps = std::max(1, static_cast<int>(std::ceil(high / step) - first));
  Axis axis{std::move(title), first * step, (first + steps) * step};
  for (int i = 0; i <= steps; ++i)
    axis.ticks.emplace_back((first + i) * step, fmt::format("{:g}", (first + i) * step));
  return axis;
}

Axis ratio_axis(std::string title, double low, double high) {
  const auto octave = [](double ratio) { return std::clamp(std::log2(ratio), -40.0, 40.0); };
  const int first = static_cast<int>(std::floor(octave(low)));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(octave(high))));
  Axis axis{std::move(title), std::ldexp(1, first), std::ldexp(1, last), true};
  for (int power = first; power <= last; ++power) {
    if (power % ((last - first) / 7 + 1) == 0)
      axis.ticks.emplace_back(std::ldexp(1, power), fmt::format("{}{:g}", power < 0 ? "1/" : "",
                                                                std::ldexp(1, std::abs(power))));
  }
  return axis;
}

Axis decimal_axis(std::string title, double low, double high) {
  constexpr std::size_t most_ticks = 7;
  constexpr double extreme = 1e12;
  low = std::clamp(low, 1 / extreme, extreme);
  high = std::clamp(high, low, extreme);
  std::vector<double> numbers;
  for (const auto& digits :
       {std::vector<double>{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8}, {1, 2, 5}, {1}}) {
    numbers = round_numbers(digits, low, high);
    if (numbers.size() <= most_ticks) break;
  }
  Axis axis{std::move(title), numbers.front(), numbers.back(), true};
  for (std::size_t i = 0; i < numbers.size(); i += (numbers.size() - 1) / most_ticks + 1)
    axis.ticks.emplace_back(numbers[i], fmt::format("{:g}", numbers[i]));
  return axis;
}

}  // namespace spbench::report
