#include "results/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "results/field_text.hpp"
#include "results/forms.hpp"

namespace spbench {
namespace {

/// Text that already has apostrophes before such a sign gets one more, so that it reads back whole.
bool is_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && text.find_first_of("=+-@\t\r") == first;
}

std::string cell(const std::string& text) { return csv_cell(text); }
std::string cell(const std::optional<std::string>& text) { return csv_cell(field_text(text)); }

/// A number needs no quotes, and its minus sign is no formula.
template <class T>
std::string cell(const T& value) {
  return field_text(value);
}

class CsvEmitter : public CopyableEmitter<CsvEmitter> {
 public:
  std::string opening(const Environment& /*environment*/) override {
    return line(Record{}, [](const char* name, const auto& /*value*/) { return name; });
  }

  std::string record(const Record& record) override {
    return line(record, [](const char* /*name*/, const auto& value) { return cell(value); });
  }

 private:
  template <class Describe>
  static std::string line(const Record& record, Describe describe) {
    std::vector<std::string> cells;
    for_each_field(record, [&](const char* name, const auto& value) {
      cells.emplace_back(describe(name, value));
    });
    return fmt::format("{}\n", fmt::join(cells, ","));
  }
};

}  // namespace

std::string csv_cell(const std::string& text) {
  std::string safe = is_formula(text) ? "'" + text : text;
  // Some spreadsheets also split at semicolons and tabs.
  const bool is_padded = safe.starts_with(' ') || safe.ends_with(' ');
  if (!is_padded && safe.find_first_of(",;\t\"\r\n") == std::string::npos) return safe;
  std::string quoted = "\"";
  for (const char c : safe) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_text(const std::string& cell) {
  return cell.starts_with('\'') && is_formula(cell.substr(1)) ? cell.substr(1) : cell;
}

std::unique_ptr<Emitter> make_csv_emitter(const EmitSettings& /*settings*/) {
  return std::make_unique<CsvEmitter>();
}

}  // namespace spbench
