#include "data/io/text/findings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {

void Findings::add(Finding finding, Index line) {
  Index& first = lines_[static_cast<std::size_t>(finding)];
  if (first == 0 || line < first) first = line;
}

void Findings::merge(const Findings& other, Index lines_before) {
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    const Index line = lines_before + other.lines_[i];
    if (other.lines_[i] != 0 && (lines_[i] == 0 || line < lines_[i])) lines_[i] = line;
  }
}

double read_value_cell(std::string_view cell, char separator, Index line, Findings& findings) {
  const double value = parse_value(cell);
  const auto note_if = [&](bool condition, Finding finding) {
    if (condition) findings.add(finding, line);
  };
  const bool has_point = cell.find('.') != std::string_view::npos;
  const bool has_comma = cell.find(',') != std::string_view::npos;
  const bool doubtful = may_be_grouped(cell);
  const bool by_semicolons = separator == ';';
  note_if(!std::isfinite(value), Finding::not_finite);
  note_if(has_point, Finding::decimal_point);
  note_if(has_point && (!doubtful || !by_semicolons), Finding::certain_decimal_point);
  note_if(has_point && doubtful && by_semicolons, Finding::doubtful_point_beside_semicolon);
  note_if(has_comma, Finding::decimal_comma);
  note_if(has_comma && (!doubtful || by_semicolons), Finding::certain_decimal_comma);
  return value;
}

BadInput zero_index_fault(Index line) {
  return BadInput("an index is 0, but here they start at 1; " + option_text("base", "0") +
                      " reads a 0-based file",
                  line);
}

Index settle_base(const Findings& findings, const Header& header, std::vector<Remark>& remarks) {
  if (header.base) return *header.base;
  if (!findings.has(Finding::zero_index)) return 1;
  if (findings.has(Finding::index_at_size)) {
    throw BadInput(fmt::format("an index is outside the shape {}, since the index 0 on line {} "
                               "makes the file 0-based",
                               shape_text(header.sizes), findings.line(Finding::zero_index)),
                   findings.line(Finding::index_at_size));
  }
  remarks.push_back({Remark::Kind::note, "an index is 0, so the whole file is read as 0-based",
                     findings.line(Finding::zero_index)});
  return 0;
}

void check_numbers(const Findings& findings, std::vector<Remark>& remarks) {
  if (findings.has(Finding::doubtful_index) && findings.has(Finding::plain_index)) {
    throw BadInput("an index may have decimals or a thousands separator; save it as plain digits",
                   findings.line(Finding::doubtful_index));
  }
  const Index comma = findings.line(Finding::decimal_comma);
  const Index point = findings.line(Finding::decimal_point);
  if (comma != 0 && point != 0) {
    throw BadInput(fmt::format("the value on line {} has a comma and the one on line {} a point; "
                               "save them with one decimal mark and no thousands separators",
                               comma, point),
                   std::max(comma, point));
  }
  if (comma != 0 && !findings.has(Finding::certain_decimal_comma)) {
    throw BadInput(
        "the comma in the value may be a decimal comma or group thousands; "
        "save the values with a decimal point and no thousands separators",
        comma);
  }
  if (findings.has(Finding::doubtful_point_beside_semicolon) &&
      !findings.has(Finding::certain_decimal_point)) {
    remarks.push_back({Remark::Kind::warning,
                       "the point in the value is read as a decimal point; "
                       "if it groups thousands, save the file without such separators",
                       findings.line(Finding::doubtful_point_beside_semicolon)});
  }
  if (findings.has(Finding::not_finite)) {
    remarks.push_back(not_finite_note(findings.line(Finding::not_finite)));
  }
}

}  // namespace spbench
