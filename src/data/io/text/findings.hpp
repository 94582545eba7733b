#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "data/io/bad_input.hpp"
#include "data/io/text/header.hpp"

namespace spbench {

/// Something on one line that can only be judged once the whole file has been read.
enum class Finding {
  zero_index,
  index_at_size,  ///< Valid unless the file proves to be 0-based.
  plain_index,
  doubtful_index,  ///< As "2.000", which may be 2 or 2000.
  not_finite,
  decimal_point,
  certain_decimal_point,  ///< Not in "1.234" beside semicolons, where it may group thousands.
  doubtful_point_beside_semicolon,
  decimal_comma,
  certain_decimal_comma,
  zero_value,
  value_is_no_id,  ///< So two columns are no edge list.
  lower_triangle,
  upper_triangle,
  end_of_list
};

/// The first line on which each finding was made.
class Findings {
 public:
  /// 0 if it was never made.
  Index line(Finding finding) const { return lines_[static_cast<std::size_t>(finding)]; }
  bool has(Finding finding) const { return line(finding) != 0; }

  void add(Finding finding, Index line);

  /// Takes in those of another stretch of the file, whose lines count from `lines_before` + 1.
  void merge(const Findings& other, Index lines_before);

 private:
  std::array<Index, static_cast<std::size_t>(Finding::end_of_list)> lines_{};
};

/// Parses a value, and notes how it is spelt. Throws BadInput.
double read_value_cell(std::string_view cell, char separator, Index line, Findings& findings);

/// For an index of 0 in a file that must count from 1.
BadInput zero_index_fault(Index line = 0);

/// The index at which the file starts counting. Throws BadInput if it fits neither base.
Index settle_base(const Findings& findings, const Header& header, std::vector<Remark>& remarks);

/// Throws BadInput if the numbers could mean something else than they were taken to.
void check_numbers(const Findings& findings, std::vector<Remark>& remarks);

}  // namespace spbench
