#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "data/io/text/line_reader.hpp"

namespace spbench {

/// A line that is neither blank nor a comment.
struct Row {
  Line line;
  std::vector<std::string> cells;

  std::size_t width() const { return cells.size(); }
};

/// The top of a text file, as rows to look ahead at and to take.
class Preamble {
 public:
  /// Reads past the titles, up to the first row that starts with a number. Throws BadInput for
  /// text that is known not to be a sparse tensor.
  explicit Preamble(LineReader& lines);

  /// The Matrix Market banner and the line with the word sptensor, as lower-case words.
  const std::optional<Row>& banner() const { return banner_; }
  const std::optional<Row>& sptensor_line() const { return sptensor_line_; }

  /// The first comments above the data, as lower-case words without their marks.
  const std::vector<Row>& comments() const { return comments_; }

  /// The row `distance` ahead, or null at the end.
  const Row* peek(std::size_t distance);
  /// Its width, or 0 at the end.
  std::size_t width(std::size_t distance);

  /// True of an order that is followed by that many sizes.
  bool first_number_is_next_width();

  /// Takes the next row, which holds `what`: `count` whole numbers, or any number of them.
  std::vector<Index> take_numbers(std::string_view what, std::optional<std::size_t> count);
  /// The number of the line taken last.
  Index line_taken() const { return line_taken_; }

  const std::vector<Row>& titles() const { return titles_; }

  /// The rows looked at but not taken.
  std::vector<Line> remaining_lines() const;

 private:
  std::optional<Row> next_row();
  void keep_comment(const Line& line);

  LineReader& lines_;
  bool above_data_ = true;
  bool has_semicolon_comments_ = false;
  std::optional<Row> banner_;
  std::optional<Row> sptensor_line_;
  std::vector<Row> comments_;
  std::vector<Row> titles_;
  std::deque<Row> ahead_;
  Index line_taken_ = 0;
};

}  // namespace spbench
