#include "results/record_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>
#include <limits>
#include <optional>
#include <utility>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "results/csv.hpp"
#include "spbench/error.hpp"

namespace spbench {
namespace {

// Each `parse_field` says whether the text is a value of the field's type.

bool parse_field(const std::string& text, std::string& value) {
  value = text;
  return true;
}

bool parse_field(const std::string& text, Status& value) {
  const auto status = find_choice<Status>(lowercase(text));
  value = status.value_or(value);
  return status.has_value();
}

bool parse_field(const std::string& text, bool& value) {
  // A spreadsheet writes them in its user's language.
  constexpr std::array yes{"true", "1", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar"};
  constexpr std::array no{"false", "0", "falsch", "faux", "falso", "onwaar"};
  value = std::ranges::count(yes, lowercase(text)) > 0;
  return value || std::ranges::count(no, lowercase(text)) > 0;
}

bool parse_field(std::string text, double& value) {
  std::ranges::replace(text, ',', '.');
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  // A wrong case's error may be the largest double, which 15 digits round up.
  const bool is_largest =
      error == std::errc::result_out_of_range && text.starts_with("1.79") && text.ends_with("308");
  if (is_largest) value = std::numeric_limits<double>::max();
  return (error == std::errc() || is_largest) && end == text.data() + text.size();
}

/// By way of a double, since pandas and spreadsheets save counts as 16.0 or 1.2E+11.
template <std::integral Count>
bool parse_field(const std::string& text, Count& value) {
  double number = 0;
  const bool is_count = parse_field(text, number) && number >= 0 && number == std::floor(number) &&
                        number < static_cast<double>(std::numeric_limits<Count>::max());
  if (is_count) value = static_cast<Count>(number);
  return is_count;
}

template <class T>
bool parse_field(const std::string& text, std::optional<T>& value) {
  // R's spelling of an empty cell, and a spreadsheet's.
  return text == "NA" || text == "#N/A" || parse_field(text, value.emplace());
}

/// `text_of` gives a field's text, which is empty if it has none.
template <class TextOf>
Record read_record(TextOf text_of) {
  for (const char* needed : {"name", "status"}) {
    if (text_of(needed).empty()) throw InputError(fmt::format("the record has no {}", needed));
  }
  Record record;
  for_each_field(record, [&](const char* name, auto& member) {
    const std::string text = text_of(name);
    if (!text.empty() && !parse_field(text, member))
      throw InputError(fmt::format("{} cannot be {}", name, excerpt(text)));
  });
  if (record.compute_ms && !(std::isfinite(*record.compute_ms) && *record.compute_ms >= 0))
    throw InputError(fmt::format("compute_ms cannot be {}", *record.compute_ms));
  for (std::string* word : {&record.op, &record.dtype, &record.format, &record.device})
    *word = lowercase(*word);
  // A spreadsheet takes a few fingerprints for numbers, and shortens them.
  if (record.fingerprint && record.fingerprint->find_first_of(".,+") != std::string::npos)
    record.fingerprint.reset();
  return record;
}

}  // namespace

Record record_from_json(const Json& object) {
  if (!object.is_object()) throw InputError("the record has no name");
  // The fields usually come in their own order, which spares a search for each.
  auto expected = object.begin();
  Record record = read_record([&](const char* name) -> std::string {
    const auto value =
        expected != object.end() && expected.key() == name ? expected : object.find(name);
    if (value == object.end()) return "";
    expected = std::next(value);
    if (value->is_number_float()) return fmt::to_string(value->get<double>());
    if (value->is_null()) return "";
    return value->is_string() ? value->get<std::string>() : json_text(*value);
  });
  if (const auto found = object.find("samples_ms"); found != object.end() && !found->is_null())
    found->get_to(record.samples_ms);
  // JSON has a null for the log-likelihood of a model that is 0 at an entry.
  for (const Json& objective : object.value("history", Json()))
    record.history.push_back(objective.is_null() ? -HUGE_VAL : objective.get<double>());
  return record;
}

Record record_from_csv(const std::vector<std::string>& header,
                       const std::vector<std::string>& cells) {
  if (cells.size() != header.size()) {
    throw InputError(fmt::format("it has {}, and the header {}",
                                 counted(cells.size(), "cell", "cells"), header.size()));
  }
  return read_record([&](const char* name) {
    const auto column = static_cast<std::size_t>(std::ranges::find(header, name) - header.begin());
    return column < cells.size() ? csv_text(cells[column]) : "";
  });
}

}  // namespace spbench
