#pragma once

#include "results/emitter.hpp"

namespace spbench {

/// RFC 4180, with text that a spreadsheet would run as a formula behind an apostrophe.
std::string csv_cell(const std::string& text);

/// Takes that apostrophe off again.
std::string csv_text(const std::string& cell);

struct CsvRow {
  std::vector<std::string> cells;
  std::size_t line = 0;   ///< Where it starts.
  bool is_ended = false;  ///< By a line break, which only the last row can lack.
};

std::vector<CsvRow> split_csv(std::string_view text, char separator);

std::unique_ptr<Emitter> make_csv_emitter(const EmitSettings& settings);

}  // namespace spbench
