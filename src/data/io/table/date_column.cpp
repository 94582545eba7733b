#include "data/io/table/date_column.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"

namespace spbench {
namespace {

/// It looks at the first keys alone, which spares a column of a million words.
template <class IsDate>
bool has_mostly_dates(const KeyColumn& column, IsDate is_date) {
  Index dates = 0;
  Index others = 0;
  for (Index id = 0; id < std::min<Index>(column.size(), 1000); ++id) {
    if (!column.key(id).empty()) ++(is_date(column.key(id)) ? dates : others);
  }
  return dates > others;
}

Moments room_for_moments(const KeyColumn& column) {
  memory::require(static_cast<double>(column.size() * sizeof(Moments::value_type)),
                  "the table's dates");
  return Moments(column.size());
}

std::ptrdiff_t count_dates(const Moments& moments) {
  return std::ranges::count_if(moments, [](const auto& moment) { return moment.has_value(); });
}

std::chrono::seconds time_spanned(const Moments& moments) {
  auto first = std::chrono::sys_seconds::max();
  auto last = std::chrono::sys_seconds::min();
  for (const auto& moment : moments) {
    if (!moment) continue;
    first = std::min(first, moment->local);
    last = std::max(last, moment->local);
  }
  return last - first;
}

/// The first key that is a date in `one` and not in `other`.
std::optional<Index> first_only_in(const Moments& one, const Moments& other) {
  for (Index id = 0; id < one.size(); ++id) {
    if (one[id] && !other[id]) return id;
  }
  return std::nullopt;
}

void refuse_mixed_orders(const KeyColumn& column, const std::array<Moments, 3>& by_order) {
  const auto month = first_only_in(by_order[month_first], by_order[day_first]);
  const auto day = first_only_in(by_order[day_first], by_order[month_first]);
  if (!month || !day) return;
  throw BadInput(fmt::format("the column {} has the month first in {} and the day first in {}; "
                             "write its dates in one way, or {}",
                             excerpt(column.name()), excerpt(column.key(*month)),
                             excerpt(column.key(*day)), date_advice(column)),
                 column.first_line(std::max(*month, *day)));
}

}  // namespace

std::optional<Moments> read_formatted_dates(const KeyColumn& column,
                                            const std::vector<std::string>& formats) {
  for (const std::string& format : formats) {
    const auto parse = [&](const std::string& key) { return parse_date(key, format); };
    if (!has_mostly_dates(column, parse)) continue;
    Moments moments = room_for_moments(column);
    for (Index id = 0; id < column.size(); ++id) moments[id] = parse(column.key(id));
    return moments;
  }
  return std::nullopt;
}

std::vector<Moments> read_dates(const KeyColumn& column) {
  const auto is_date = [](const std::string& key) {
    const DateReadings readings = parse_date(key);
    return readings[month_first] || readings[day_first] || readings[year_first];
  };
  if (!has_mostly_dates(column, is_date)) return {};
  std::array by_order{room_for_moments(column), room_for_moments(column), room_for_moments(column)};
  for (Index id = 0; id < column.size(); ++id) {
    const DateReadings readings = parse_date(column.key(id));
    for (std::size_t order = 0; order < readings.size(); ++order)
      by_order[order][id] = readings[order];
  }
  const std::ptrdiff_t most = count_dates(std::ranges::max(by_order, {}, count_dates));
  refuse_mixed_orders(column, by_order);
  std::vector<Moments> open;
  for (const DateOrder order : {month_first, day_first, year_first}) {
    if (count_dates(by_order[order]) < most) continue;
    // Any 31/12/23 is also a day in 2031. That rare order is a rival only if it does not scatter
    // the dates over more years.
    if (order == year_first && !open.empty() &&
        time_spanned(by_order[order]) >= time_spanned(open.back()))
      continue;
    open.push_back(std::move(by_order[order]));
  }
  return open;
}

std::string date_advice(const KeyColumn& column) {
  return fmt::format(
      "give the format, as in --date-format %d/%m/%Y or --date-format %m/%d/%y; if they are no "
      "dates, list the column as {}",
      excerpt(column.name() + ":text"));
}

}  // namespace spbench
