#include "data/io/table/mode_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/numbers.hpp"
#include "data/tensor/renumber.hpp"

namespace spbench {
namespace {

/// A number or a time, in a form that compares exactly even past 2^53. A key that is neither has
/// none, and so sorts first.
using KeyValue = std::optional<std::pair<double, std::int64_t>>;
using KeyValues = std::vector<KeyValue>;

/// True of "1,137" and "-12,000,000.5".
bool has_thousands_commas(std::string_view key) {
  key = key.substr(0, key.find('.'));
  while (key.size() > 7 && key[key.size() - 4] == ',') key.remove_suffix(4);
  return may_be_grouped(key);
}

KeyValues numbers_of(const KeyColumn& column) {
  // A comma is a decimal comma, unless all of them stand where they would group thousands.
  bool groups_thousands = true;
  for (Index id = 0; id < column.size() && groups_thousands; ++id) {
    const std::string_view key = trim_line(column.key(id));
    groups_thousands = key.find(',') == std::string_view::npos || has_thousands_commas(key);
  }
  KeyValues values(column.size());
  for (Index id = 0; id < column.size(); ++id) {
    std::string key(trim_line(column.key(id)));
    if (groups_thousands) std::erase(key, ',');
    const std::optional<double> real = try_real(key);
    if (!real || !std::isfinite(*real)) continue;
    // Of two longer numbers that round alike, the one with more digits is the greater.
    values[id] = {*real,
                  *real < exact_integer_limit ? 0 : try_integer(key).value_or(std::ssize(key))};
  }
  return values;
}

KeyValues instants_of(const Moments& moments) {
  KeyValues values(moments.size());
  for (Index id = 0; id < moments.size(); ++id) {
    if (const auto& moment = moments[id]) {
      values[id] = {static_cast<double>((moment->local - moment->zone).time_since_epoch().count()),
                    std::llround(moment->fraction * 1e15)};
    }
  }
  return values;
}

/// The keys that are neither empty nor have a value.
template <class Values>
Buffer<Index> strays_of(const KeyColumn& column, const Values& values) {
  Buffer<Index> strays;
  for (Index id = 0; id < column.size(); ++id) {
    if (!values[id] && !column.key(id).empty()) strays.push_back(id);
  }
  return strays;
}

Buffer<Index> sorted_ids(const KeyColumn& column, const KeyValues& values) {
  Buffer<Index> ids = in_order(column.size());
  std::ranges::sort(ids, {}, [&](Index id) { return std::tie(values[id], column.key(id)); });
  return ids;
}

ModeKeys keys_in_order(const KeyColumn& column, const Buffer<Index>& ids) {
  ModeKeys mode{{}, Buffer<Index>(ids.size())};
  for (const Index id : ids) {
    mode.index_of_id[id] = mode.keys.size();
    mode.keys.push_back(column.key(id));
  }
  return mode;
}

/// What `outcome_of` gives for the column's dates, which must be the same for each way to read
/// them.
template <class Outcome>
auto settle_dates(const KeyColumn& column, const std::vector<Moments>& readings,
                  Outcome outcome_of) {
  auto outcome = outcome_of(readings.front());
  for (const Moments& other : std::span(readings).subspan(1)) {
    if (instants_of(other) == instants_of(readings.front()) ||
        std::ranges::equal(outcome_of(other), outcome))
      continue;
    Index id = 0;
    while (instants_of({other[id]}) == instants_of({readings.front()[id]})) ++id;
    throw BadInput(
        fmt::format("the dates in the column {} are ambiguous, since {} does not show "
                    "which part is the day; {}",
                    excerpt(column.name()), excerpt(column.key(id)), date_advice(column)),
        column.first_line(id));
  }
  return outcome;
}

void warn_of_key(const KeyColumn& column, Index id, const std::string& text,
                 std::vector<Remark>& remarks) {
  remarks.push_back({Remark::Kind::warning,
                     fmt::format("the column {} {}", excerpt(column.name()), text),
                     column.first_line(id)});
}

void warn_of_twins(const KeyColumn& column, const Buffer<Index>& ids, const KeyValues& values,
                   std::vector<Remark>& remarks) {
  const auto twin = std::ranges::adjacent_find(ids, [&](Index one, Index next) {
    const KeyValue& value = values[one];
    return value && value == values[next] && std::abs(value->first) < 0x1p63;
  });
  if (twin == ids.end()) return;
  warn_of_key(column, std::max(twin[0], twin[1]),
              fmt::format("has {} and {}, which are equal in value but are kept as two keys",
                          excerpt(column.key(twin[0])), excerpt(column.key(twin[1]))),
              remarks);
}

using KeyBins = std::vector<std::optional<std::int64_t>>;

template <class Values, class BinOf>
KeyBins bins_of(const KeyColumn& column, const Values& values, std::string_view stray_fault,
                BinOf bin_of) {
  KeyBins bins(column.size());
  for (Index id = 0; id < column.size(); ++id) try {
      if (column.key(id).empty()) continue;
      const auto& value = values[id];
      if (!value) throw BadInput(std::string(stray_fault));
      bins[id] = bin_of(*value);
    } catch (const BadInput& fault) {
      throw BadInput(fmt::format("{} in the column {} {}", excerpt(column.key(id)),
                                 excerpt(column.name()), fault.what()),
                     column.first_line(id));
    }
  return bins;
}

KeyBins bins_of_times(const KeyColumn& column, const std::optional<Moments>& given,
                      const Bins& bins) {
  const auto of_reading = [&](const Moments& moments) {
    KeyBins found = bins_of(column, moments,
                            "is not a date in a known format; give one with --date-format, such "
                            "as %Y%m%d, or %s for seconds since 1970",
                            [&](const Moment& moment) { return bins.bin_of(moment); });
    // Single keys may lack it, since spreadsheets leave out midnight.
    if (bins.need_time_of_day() &&
        std::ranges::none_of(moments, [](const auto& one) { return one && one->has_time; }))
      throw BadInput(fmt::format("the column {} has no times of day", excerpt(column.name())));
    return found;
  };
  if (given) return of_reading(*given);
  const std::vector<Moments> readings = read_dates(column);
  return readings.empty() ? of_reading(Moments(column.size()))
                          : settle_dates(column, readings, of_reading);
}

}  // namespace

ModeKeys sort_keys_as_text(const KeyColumn& column) {
  return keys_in_order(column, sorted_ids(column, KeyValues(column.size())));
}

ModeKeys sort_keys(const KeyColumn& column, const std::optional<Moments>& given,
                   std::vector<Remark>& remarks) {
  KeyValues values = given ? instants_of(*given) : numbers_of(column);
  Buffer<Index> strays = strays_of(column, values);
  Buffer<Index> ids;
  if (given || strays.empty()) {
    ids = sorted_ids(column, values);
  } else if (const std::vector<Moments> readings = read_dates(column); !readings.empty()) {
    ids = settle_dates(column, readings, [&](const Moments& moments) {
      return sorted_ids(column, instants_of(moments));
    });
    values = instants_of(readings.front());
    strays = strays_of(column, values);
  } else {
    const Index id = strays[0];
    const std::string key = excerpt(column.key(id));
    if (looks_like_date(column.key(id))) {
      warn_of_key(column, id,
                  fmt::format("is sorted as text, because {} is not a date in a known format; {}",
                              key, date_advice(column)),
                  remarks);
    } else if (2 * strays.size() < column.size()) {
      warn_of_key(
          column, id,
          fmt::format("is sorted as text and not by value, because {} is not a number", key),
          remarks);
    }
    return sort_keys_as_text(column);
  }
  if (!strays.empty()) {
    warn_of_key(column, strays[0],
                fmt::format("has {}, which is not a date and comes before the dates",
                            excerpt(column.key(strays[0]))),
                remarks);
  }
  warn_of_twins(column, ids, values, remarks);
  return keys_in_order(column, ids);
}

ModeKeys bin_keys(const KeyColumn& column, const std::optional<Moments>& given, const Bins& bins) {
  const KeyBins of_id = bins.are_of_times()
                            ? bins_of_times(column, given, bins)
                            : bins_of(column, numbers_of(column), "is not a number",
                                      [&](const auto& value) { return bins.bin_of(value.first); });
  auto [first, last] = bins.cycle().value_or(std::pair(INT64_MAX, INT64_MIN));
  for (const auto& bin : of_id) {
    first = std::min(first, bin.value_or(first));
    last = std::max(last, bin.value_or(last));
  }
  ModeKeys mode{{}, Buffer<Index>(column.size())};
  if (std::ranges::count(of_id, std::optional<std::int64_t>()) > 0) mode.keys.emplace_back();
  for (Index id = 0; id < column.size(); ++id) {
    const auto& bin = of_id[id];
    mode.index_of_id[id] = bin ? mode.keys.size() + static_cast<Index>(*bin - first) : 0;
  }
  if (first > last) return mode;
  constexpr double bytes_a_label = 128;
  memory::require(static_cast<double>(last - first) * bytes_a_label,
                  fmt::format("the bins from {} to {}", bins.label(first), bins.label(last)));
  for (std::int64_t bin = first; bin <= last; ++bin) mode.keys.push_back(bins.label(bin));
  return mode;
}

}  // namespace spbench
