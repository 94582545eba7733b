#include "data/io/table/dates.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <vector>

#include "base/text.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {
namespace {

namespace chrono = std::chrono;

constexpr int tm_first_year = 1900;
constexpr int no_year = -9999;

std::tm blank_date() {
  std::tm fields{};
  fields.tm_year = no_year;
  fields.tm_mday = 1;
  return fields;
}

/// If the text starts in that format, fills in the fields and moves the text past it.
bool take_formatted(const char*& text, const char* format, std::tm& fields) {
  std::tm found = fields;
  const char* end = strptime(text, format, &found);
  if (end == nullptr) return false;
  fields = found;
  text = end;
  return true;
}

bool is_letter(char c) { return c >= 'a' && c <= 'z'; }

/// Takes what may follow a time's digits: a fraction of a second, AM or PM, and a time zone.
void take_time_suffixes(const char*& text, std::tm& fields, Moment& moment) {
  if ((*text == '.' || *text == ',') && is_digit(text[1])) {
    for (double unit = 0.1; is_digit(*++text); unit /= 10) moment.fraction += unit * (*text - '0');
  }
  if (take_formatted(text, " pm", fields) || take_formatted(text, " p.m.", fields)) {
    fields.tm_hour = fields.tm_hour % 12 + 12;
  } else if (take_formatted(text, " am", fields) || take_formatted(text, " a.m.", fields)) {
    fields.tm_hour %= 12;
  }
  for (const char* zone : {" utc", " gmt", " z", " %z"}) take_formatted(text, zone, fields);
}

/// Takes a time of day with its suffixes, which must be in lower case.
bool take_time(const char*& text, std::tm& fields, Moment& moment) {
  if (!take_formatted(text, "%H:%M:%S", fields) && !take_formatted(text, "%H:%M", fields) &&
      !take_formatted(text, "%H", fields))
    return false;
  if (is_digit(*text) || *text == ':') return false;
  take_time_suffixes(text, fields, moment);
  return moment.has_time = true;
}

std::optional<Moment> completed(Moment moment, const std::tm& fields) {
  moment.has_year = fields.tm_year != no_year;
  constexpr int leap_year = 2000;
  const int year = moment.has_year ? fields.tm_year + tm_first_year : leap_year;
  const auto date = chrono::year(year) / (fields.tm_mon + 1) / fields.tm_mday;
  // strptime takes 30 February, and a year of one digit.
  if (!date.ok() || year < 1000) return std::nullopt;
  moment.local = chrono::sys_days(date) + chrono::hours(fields.tm_hour) +
                 chrono::minutes(fields.tm_min) + chrono::seconds(fields.tm_sec);
  moment.zone = chrono::seconds(fields.tm_gmtoff);
  return moment;
}

/// Where the hour starts, or the text's size if it has none.
std::size_t find_time(const std::string& text) {
  std::size_t end = text.find(':');
  if (end == std::string::npos && (text.ends_with("am") || text.ends_with("pm")))
    end = text.find_last_of("0123456789") + 1;
  if (end == std::string::npos) return text.size();
  std::size_t start = end;
  while (start > 0 && is_digit(text[start - 1])) --start;
  // SAS and web servers put a colon after the year, as in 01MAR24:09:30.
  const bool is_year =
      end - start > 2 || (start > 2 && is_letter(text[start - 1]) && is_letter(text[start - 2]));
  return is_year ? end + 1 : start;
}

/// The numbers and the month's name between slashes, so that "fri, 1st march 2024" becomes
/// "1/march/2024". Empty if the text has any other word.
std::optional<std::string> date_parts(std::string_view text, std::tm& fields) {
  static const std::vector<std::string> fillers = split_words("t at of st nd rd th");
  std::string parts;
  while (!text.empty()) {
    const auto* const end =
        std::ranges::find_if_not(text, is_digit(text[0]) ? is_digit : is_letter);
    std::string word(text.begin(), end);
    if (word.empty() && text.find_first_of(" -/.,:_") != 0) return std::nullopt;
    text.remove_prefix(std::max<std::size_t>(word.size(), 1));
    if (word.empty() || std::ranges::count(fillers, word) > 0) continue;
    if (word == "sept") word.pop_back();
    const char* rest = word.c_str();
    if (take_formatted(rest, "%a", fields) && *rest == '\0') continue;
    parts += (parts.empty() ? "" : "/") + word;
  }
  return parts;
}

std::optional<Moment> parse_parts(const std::string& parts, const std::vector<const char*>& formats,
                                  const std::tm& time_fields, const Moment& time) {
  for (const char* format : formats) {
    std::tm fields = time_fields;
    const char* rest = parts.c_str();
    if (!take_formatted(rest, format, fields) || *rest != '\0') continue;
    // Or a version such as 1.2.3 would pass for a date.
    const std::string_view shape = format;
    if (shape.ends_with("%y") && parts[parts.size() - 2] == '/') continue;
    if (shape.starts_with("%y") && parts[1] == '/') continue;
    if (const auto moment = completed(time, fields)) return moment;
  }
  return std::nullopt;
}

}  // namespace

DateReadings parse_date(std::string_view cell) {
  static const std::vector<const char*> unambiguous{"%Y/%m/%d", "%Y/%b/%d", "%d/%b/%Y", "%b/%d/%Y",
                                                    "%d/%b/%y", "%b/%d/%y", "%Y/%m",    "%Y/%b",
                                                    "%m/%Y",    "%b/%Y",    "%d/%b",    "%b"};
  static const std::array<std::vector<const char*>, 3> by_order{
      {{"%m/%d/%Y", "%m/%d/%y", "%b/%d"}, {"%d/%m/%Y", "%d/%m/%y", "%b/%y"}, {"%y/%m/%d"}}};
  const std::string text = lowercase(trim_line(cell));
  if (is_number(text)) return {};
  const std::size_t time_start = find_time(text);
  const char* rest = text.c_str() + time_start;
  std::tm fields = blank_date();
  fields.tm_wday = -1;
  Moment time;
  if (time_start < text.size() && !take_time(rest, fields, time)) return {};
  // C's ctime writes the year after the time.
  const auto parts = date_parts(text.substr(0, time_start) + ' ' + rest, fields);
  if (!parts) return {};
  std::optional<Moment> certain;
  if (!parts->empty()) {
    certain = parse_parts(*parts, unambiguous, fields, time);
  } else if (time.has_time || fields.tm_wday >= 0) {
    // A weekday alone falls in a week that starts on Monday.
    if (fields.tm_wday >= 0) fields.tm_mday += (fields.tm_wday + 6) % 7;
    certain = completed(time, fields);
  }
  DateReadings readings;
  for (std::size_t order = 0; order < readings.size(); ++order)
    readings[order] = certain ? certain : parse_parts(*parts, by_order[order], fields, time);
  return readings;
}

std::optional<Moment> parse_date(std::string_view cell, const std::string& format) {
  const std::string text(trim_line(cell));
  if (format == "%s") {
    // strptime would go through this machine's time zone.
    constexpr double seconds_to_year_10000 = 253402300800;
    const std::optional<double> seconds = try_real(text);
    if (!seconds || !(std::abs(*seconds) < seconds_to_year_10000)) return std::nullopt;
    const double whole = std::floor(*seconds);
    return Moment{chrono::sys_seconds(chrono::seconds(std::llround(whole))), *seconds - whole,
                  chrono::seconds(0), true, true};
  }
  std::tm fields = blank_date();
  constexpr int no_hour = -1;
  fields.tm_hour = no_hour;
  const char* rest = text.c_str();
  // Python writes the fraction as .%f, which strptime lacks, and which is taken anyway.
  if (!take_formatted(rest, format.substr(0, format.find(".%f")).c_str(), fields)) return {};
  const std::string tail = lowercase(rest);
  rest = tail.c_str();
  Moment moment{.local = {}, .has_time = fields.tm_hour != no_hour};
  if (moment.has_time) {
    take_time_suffixes(rest, fields, moment);
  } else {
    fields.tm_hour = 0;
    if (const std::size_t start = tail.find_first_not_of(" t,:_"); start > 0 && start < tail.size())
      take_time(rest += start, fields, moment);
  }
  return *rest == '\0' ? completed(moment, fields) : std::nullopt;
}

}  // namespace spbench
