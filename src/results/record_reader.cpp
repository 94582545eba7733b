#include "results/record_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "results/csv.hpp"

namespace spbench {
namespace {

// Each `parse_field` says whether the text is a value of the field's type.

bool parse_field(const std::string& text, std::string& value) {
  value = text;
  return true;
}

bool parse_field(const std::string& text, Status& value) {
  const auto status = find_choice<Status>(text);
  value = status.value_or(value);
  return status.has_value();
}

bool parse_field(const std::string& text, bool& value) {
  value = lowercase(text) == "true";
  return value || lowercase(text) == "false";
}

bool parse_field(std::string text, double& value) {
  std::ranges::replace(text, ',', '.');
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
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
  return parse_field(text, value.emplace());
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
  return record;
}

}  // namespace

Record record_from_json(const Json& object) {
  Record record = read_record([&](const char* name) -> std::string {
    const auto value = object.find(name);
    if (value == object.end() || value->is_null()) return "";
    return value->is_string() ? value->get<std::string>() : json_text(*value);
  });
  if (const auto samples = object.find("samples_ms");
      samples != object.end() && !samples->is_null())
    samples->get_to(record.samples_ms);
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
