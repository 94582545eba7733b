#include "io/entry_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "io/bad_input.hpp"
#include "io/matrix_market.hpp"
#include "io/numbers.hpp"

namespace spbench {
namespace {

bool has_mark(std::string_view cell) { return cell.find_first_of(".,") != std::string_view::npos; }

}  // namespace

EntryParser::EntryParser(const Header& header)
    : header_(header), entries_(header.indices_a_line()) {
  entries_.is_complex = header.is_complex;
  if (header.first_entries.empty()) return;
  const std::string_view line = trim_line(header.first_entries.front().text);
  const std::size_t separator = line.find_first_of(" \t,");
  if (separator != std::string_view::npos) fast_separator_ = line[separator];
  split_fields(line, fields_);
  leading_empty_cells_ = fields_.leading_empty_cells;
}

ParsedChunk EntryParser::parse(const Chunk& chunk) {
  start();
  std::string_view text = chunk.text();
  // The fast path knows nothing of a skew-symmetric diagonal, or of empty cells.
  const bool may_hurry = header_.symmetry != Symmetry::skew && leading_empty_cells_ == 0;
  while (!text.empty()) {
    parse_line(text.substr(0, text.find('\n')));
    text.remove_prefix(text.find('\n') + 1);
    if (!may_hurry) continue;

    const Index slow_entries = parsed_.listed_entries;
    const char* stop = parse_fast_lines(text.data(), text.data() + text.size(), fast_rules(),
                                        entries_, parsed_.listed_entries);
    if (parsed_.listed_entries > slow_entries)
      parsed_.findings.add(Finding::plain_index, parsed_.lines + 1);
    parsed_.lines += parsed_.listed_entries - slow_entries;
    text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
  }
  return finish();
}

ParsedChunk EntryParser::parse_lines(const std::vector<Line>& lines) {
  start();
  for (const Line& line : lines) {
    parsed_.lines = line.number - 1;
    parse_line(line.text);
  }
  return finish();
}

void EntryParser::start() {
  parsed_ = {};
  entries_.extras.clear();
  entries_.resize(entries_.values.capacity());
}

ParsedChunk EntryParser::finish() {
  entries_.resize(parsed_.listed_entries);
  if (header_.has_indices) {
    mirror(entries_, header_.symmetry);
    parsed_.block = tensor_block(entries_);
  } else {
    parsed_.block = EntryBlock(entries_, 0);
  }
  return std::move(parsed_);
}

/// Whatever would be a new finding is left to the slow path, which records it.
FastRules EntryParser::fast_rules() const {
  const Findings& found = parsed_.findings;
  FastRules rules;
  rules.separator = fast_separator_;
  rules.has_values = header_.has_values;
  rules.allows_point = found.has(Finding::certain_decimal_point);
  rules.lowest_index = header_.base.value_or(found.has(Finding::zero_index) ? 0 : 1);
  const Index overhang = header_.base.value_or(found.has(Finding::index_at_size) ? 1 : 0);
  for (std::size_t mode = 0; mode < entries_.order(); ++mode) {
    rules.index_ends[mode] = header_.sizes.empty() ? largest_index : header_.sizes[mode] + overhang;
  }
  return rules;
}

void EntryParser::parse_line(std::string_view line) {
  at_line(++parsed_.lines, [&] {
    split_fields(line, fields_);
    if (fields_.empty()) return;
    check_width();
    const Index entry = parsed_.listed_entries++;
    if (entry == entries_.size()) entries_.resize(2 * entry + 64);
    for (std::size_t mode = 0; mode < entries_.order(); ++mode) {
      entries_.coordinates[mode][entry] = parse_index(mode);
    }
    parse_number(entry);
    if (header_.symmetry == Symmetry::skew && header_.has_indices && entries_.integer(entry) != 0 &&
        entries_.coordinates[0][entry] == entries_.coordinates[1][entry]) {
      throw BadInput("a skew-symmetric matrix has only zeros on its diagonal");
    }
  });
}

void EntryParser::check_width() const {
  if (fields_.leading_empty_cells != leading_empty_cells_) {
    throw BadInput("the line's cells start in another column than the first entry's");
  }
  const std::size_t indices = entries_.order();
  if (fields_.size() == indices + header_.values_a_line()) return;
  std::string expected = indices > 0 ? counted(indices, "index", "indices") : "";
  if (header_.is_complex) {
    expected += indices > 0 ? ", a real and an imaginary part" : "a real and an imaginary part";
  } else if (header_.has_values) {
    expected += indices > 0 ? " and a value" : "one value";
  }
  const char* first = fields_.cells.front().data();
  const char* last = fields_.cells.back().data() + fields_.cells.back().size();
  throw BadInput(fmt::format("expected {}, but found {}: {}", expected,
                             counted(fields_.size(), "field", "fields"), excerpt({first, last})));
}

Index EntryParser::parse_index(std::size_t mode) {
  const std::string_view cell = fields_[mode];
  const Index index = parse_whole(cell, "index");
  if (may_be_grouped(cell)) parsed_.findings.add(Finding::doubtful_index, parsed_.lines);
  if (!has_mark(cell)) parsed_.findings.add(Finding::plain_index, parsed_.lines);
  if (index == 0) {
    if (header_.base == 1) {
      throw BadInput("an index is 0, but here they start at 1; --base 0 reads a 0-based file");
    }
    parsed_.findings.add(Finding::zero_index, parsed_.lines);
  }
  if (header_.sizes.empty()) return index;
  const Index size = header_.sizes[mode];
  if (index >= size + header_.base.value_or(1)) {
    throw BadInput(fmt::format("the index {} in mode {} is outside the shape {}", index, mode + 1,
                               shape_text(header_.sizes)));
  }
  if (index == size) parsed_.findings.add(Finding::index_at_size, parsed_.lines);
  return index;
}

void EntryParser::parse_number(Index entry) {
  const std::size_t cell = entries_.order();
  const double value = header_.has_values ? parse_value_cell(fields_[cell]) : 1;
  entries_.values[entry] = value;
  if (header_.is_complex) {
    entries_.extras[entry] = parse_value_cell(fields_[cell + 1]);
  } else if (may_be_long_integer(value)) {
    if (const auto integer = try_integer(fields_[cell])) {
      entries_.set_integer(entry, *integer);
    } else if (value == -0x1p63) {
      // Integers just below the range of i64 round to its lowest, and must not pass for it.
      entries_.set_extra(entry, -1);
    }
  }
}

double EntryParser::parse_value_cell(std::string_view cell) {
  const double value = parse_value(cell);
  const auto note_if = [&](bool condition, Finding finding) {
    if (condition) parsed_.findings.add(finding, parsed_.lines);
  };
  const bool has_point = cell.find('.') != std::string_view::npos;
  const bool has_comma = cell.find(',') != std::string_view::npos;
  const bool doubtful = may_be_grouped(cell);
  const bool by_semicolons = fields_.separator == ';';
  note_if(!std::isfinite(value), Finding::not_finite);
  note_if(has_point, Finding::decimal_point);
  note_if(has_point && (!doubtful || !by_semicolons), Finding::certain_decimal_point);
  note_if(has_point && doubtful && by_semicolons, Finding::doubtful_point_beside_semicolon);
  note_if(has_comma, Finding::decimal_comma);
  note_if(has_comma && (!doubtful || by_semicolons), Finding::certain_decimal_comma);
  return value;
}

}  // namespace spbench
