#include "data/io/text/entry_parser.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/text/numbers.hpp"
#include "data/io/text/two_columns.hpp"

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
  first_width_ = fields_.size();
}

ParsedChunk EntryParser::parse(const Chunk& chunk) {
  start();
  std::string_view text = header_.respell != nullptr ? respelt(chunk.text()) : chunk.text();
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
    if (header_.may_be_edges) {
      survey_second_column(entries_, {slow_entries, parsed_.listed_entries}, parsed_.lines + 1,
                           parsed_.findings);
    }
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

/// The result is padded as a Chunk is, and lasts until the next call.
std::string_view EntryParser::respelt(std::string_view text) {
  plain_text_.clear();
  while (!text.empty()) {
    const std::size_t length = text.find('\n');
    if (length > longest_line) {
      plain_text_ += text.substr(0, length);  // It may be cut, and must be refused.
    } else {
      header_.respell(text.substr(0, length), plain_text_);
    }
    plain_text_ += '\n';
    text.remove_prefix(length + 1);
  }
  const std::size_t size = plain_text_.size();
  plain_text_.append(Chunk::padding, '\0');
  return {plain_text_.data(), size};
}

void EntryParser::start() {
  parsed_ = {};
  entries_.extras.clear();
  entries_.resize(entries_.values.capacity());
}

ParsedChunk EntryParser::finish() {
  entries_.resize(parsed_.listed_entries);
  if (header_.has_indices) {
    const Triangles listed = mirror(entries_, header_.symmetry);
    if (listed.lower) parsed_.findings.add(Finding::lower_triangle, parsed_.lines);
    if (listed.upper) parsed_.findings.add(Finding::upper_triangle, parsed_.lines);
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
  rules.has_values = header_.value_is_optional ? first_width_ > header_.order : header_.has_values;
  rules.ends_in_time = header_.may_end_in_time && first_width_ > header_.order + 1;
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
    if (header_.symmetry == Symmetry::skew && header_.has_indices)
      check_skew_diagonal(entries_, entry);
    if (header_.may_be_edges)
      survey_second_column(entries_, {entry, entry + 1}, parsed_.lines, parsed_.findings);
  });
}

void EntryParser::check_width() const {
  if (fields_.leading_empty_cells != leading_empty_cells_) {
    throw BadInput("the line's cells start in another column than the first entry's");
  }
  const std::size_t indices = entries_.order();
  const std::size_t usual = indices + header_.values_a_line();
  if (fields_.size() == usual || (header_.value_is_optional && fields_.size() == indices) ||
      (header_.may_end_in_time && fields_.size() == usual + 1)) {
    return;
  }
  std::string expected = indices > 0 ? counted(indices, "index", "indices") : "";
  if (header_.is_complex) {
    expected += indices > 0 ? ", a real and an imaginary part" : "a real and an imaginary part";
  } else if (header_.value_is_optional) {
    expected += header_.may_end_in_time ? ", perhaps a weight and a time" : " and perhaps a weight";
  } else if (header_.may_be_edges) {
    expected = "2 fields, as the first entry has";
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
    if (header_.base == 1) throw zero_index_fault();
    parsed_.findings.add(Finding::zero_index, parsed_.lines);
  }
  if (header_.sizes.empty()) return index;
  const Index size = header_.sizes[mode];
  if (index >= size + header_.base.value_or(1)) {
    throw BadInput(fmt::format("the index {} in mode {} is outside the shape {}", index,
                               mode_label(mode), shape_text(header_.sizes)));
  }
  if (index == size) parsed_.findings.add(Finding::index_at_size, parsed_.lines);
  return index;
}

void EntryParser::parse_number(Index entry) {
  const std::size_t cell = entries_.order();
  const auto read = [&](std::size_t position) {
    return read_value_cell(fields_[position], fields_.separator, parsed_.lines, parsed_.findings);
  };
  if (cell == fields_.size()) {
    entries_.values[entry] = 1;
  } else if (header_.is_complex) {
    entries_.values[entry] = read(cell);
    entries_.extras[entry] = read(cell + 1);
  } else {
    store_real(fields_[cell], read(cell), entries_, entry);
  }
}

}  // namespace spbench
