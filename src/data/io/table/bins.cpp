#include "data/io/table/bins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <map>

#include "data/io/bad_input.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {
namespace {

constexpr std::int64_t seconds_a_day = 86400;
constexpr std::int64_t first_monday = 4;  ///< In days since 1970 began.

std::int64_t divide_down(std::int64_t count, double width) {
  return std::llround(std::floor(static_cast<double>(count) / width));
}

std::string format_time(const char* format, std::time_t seconds) {
  std::tm fields{};
  std::array<char, 32> text{};
  return {text.data(), strftime(text.data(), text.size(), format, gmtime_r(&seconds, &fields))};
}

}  // namespace

std::optional<Bins> Bins::named(std::string_view name) {
  static const std::map<std::string_view, Unit> units{
      {"year", Unit::year}, {"month", Unit::month}, {"week", Unit::week},
      {"day", Unit::day},   {"hour", Unit::hour},   {"weekday", Unit::weekday}};
  static const std::map<std::string_view, double> lengths{{"s", 1}, {"min", 60}, {"h", 3600}};
  if (units.contains(name)) return Bins(units.at(name));
  const std::string_view digits = name.substr(0, name.find_first_not_of("0123456789."));
  const std::string_view suffix = name.substr(digits.size());
  const double width = try_real(digits).value_or(0);
  if (!(width > 0 && width < exact_integer_limit)) return std::nullopt;
  const std::size_t decimals = digits.size() - std::min(digits.find('.'), digits.size() - 1) - 1;
  if (suffix.empty()) return Bins(Unit::number, width, static_cast<int>(decimals));
  if (decimals > 0 || !lengths.contains(suffix)) return std::nullopt;
  return Bins(Unit::seconds, width * lengths.at(suffix));
}

std::int64_t Bins::bin_of(const Moment& moment) const {
  if (unit_ != Unit::hour && !moment.has_year) throw BadInput("has no year, which these bins need");
  const std::int64_t seconds = moment.local.time_since_epoch().count();
  const std::int64_t day = divide_down(seconds, seconds_a_day);
  const std::int64_t week = divide_down(day - first_monday, 7);
  const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(moment.local));
  const std::int64_t year = static_cast<int>(date.year());
  switch (unit_) {
    case Unit::year: return year;
    case Unit::month: return 12 * year + static_cast<unsigned>(date.month()) - 1;
    case Unit::week: return week;
    case Unit::day: return day;
    case Unit::hour: return (seconds - day * seconds_a_day) / 3600;
    case Unit::weekday: return day - first_monday - 7 * week;
    default: return divide_down(seconds, width_);
  }
}

std::int64_t Bins::bin_of(double number) const {
  const double multiple = number / width_;
  if (!(std::abs(multiple) < 1e14)) throw BadInput("is too large for bins of that width");
  // A half rounds away from zero, even if the division fell just short of it.
  return std::llround(multiple * (1 + 0x1p-51));
}

std::optional<std::pair<std::int64_t, std::int64_t>> Bins::cycle() const {
  if (unit_ == Unit::hour) return {{0, 23}};
  if (unit_ == Unit::weekday) return {{0, 6}};
  return std::nullopt;
}

std::string Bins::label(std::int64_t bin) const {
  switch (unit_) {
    case Unit::month: return fmt::format("{}-{:02}", bin / 12, bin % 12 + 1);
    case Unit::week: return format_time("%F", (first_monday + 7 * bin) * seconds_a_day);
    case Unit::day: return format_time("%F", bin * seconds_a_day);
    case Unit::weekday: return format_time("%A", (first_monday + bin) * seconds_a_day);
    case Unit::seconds: return format_time("%F %T", bin * std::llround(width_));
    default: return fmt::format("{:.{}f}", static_cast<double>(bin) * width_, decimals_);
  }
}

}  // namespace spbench
