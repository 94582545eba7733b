#include "data/io/text/preamble.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench {
namespace {

constexpr std::size_t most_titles = 32;
constexpr std::size_t most_comments = 256;

/// "1x" is a faulty number, not a word.
bool starts_with_number(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("+-.\"");
  return first != std::string_view::npos && is_digit(cell[first]);
}

Row as_words(const Line& line) {
  std::string text = lowercase(trim_line(line.text));
  std::ranges::replace_if(
      text, [](char c) { return c == '%' || c == '"' || c == ',' || c == ';'; }, ' ');
  Fields fields;
  split_fields(text, fields);
  return {line, {fields.cells.begin(), fields.cells.end()}};
}

bool is_banner(std::string_view line) {
  line = trim_line(line);
  const std::string start = lowercase(line.substr(line.starts_with('"') ? 1 : 0, 14));
  return start.starts_with("%%matrixmarket") || start.starts_with("%matrixmarket");
}

/// Elsewhere a leading semicolon ends an empty cell.
bool is_old_mlir_banner(const Line& line) {
  return lowercase(line.text).find("extended frostt") != std::string::npos;
}

void refuse_other_documents(const Row& row) {
  const std::string text = lowercase(trim_line(row.line.text));
  const auto refuse = [&](std::string_view cause) {
    throw BadInput(std::string(cause), row.line.number);
  };
  for (const char* opening : {"<!doctype", "<html", "<head", "<?xml", "<!--"}) {
    if (text.starts_with(opening))
      refuse("this is a web page, not a tensor; download the raw file");
  }
  if (text.starts_with("version https://git-lfs")) {
    refuse("this is a Git LFS pointer, not the tensor; run `git lfs pull`");
  }
}

/// The word alone could be a title, so the order must follow it.
void refuse_dense_toolbox_file(const Row& title, const Row& next) {
  const std::string word = lowercase(title.cells.front());
  if (title.width() == 1 && next.width() == 1 &&
      (word == "tensor" || word == "ktensor" || word == "matrix")) {
    throw BadInput(
        fmt::format("this is a dense Tensor Toolbox '{}' file; export it as an sptensor", word),
        title.line.number);
  }
}

}  // namespace

Preamble::Preamble(LineReader& lines) : lines_(lines) {
  while (std::optional<Row> row = next_row()) {
    if (starts_with_number(row->cells.front()) || (row->width() == 1 && is_number(row->cells[0]))) {
      if (!titles_.empty()) refuse_dense_toolbox_file(titles_.back(), *row);
      ahead_.push_back(std::move(*row));
      break;
    }
    refuse_other_documents(*row);
    if (lowercase(row->cells.front()) == "sptensor") {
      sptensor_line_ = as_words(row->line);
    } else if (titles_.size() < most_titles) {
      titles_.push_back(std::move(*row));
    } else {
      break;
    }
  }
  above_data_ = false;
  if (ahead_.empty() && !titles_.empty()) {
    throw NotATensor(
        fmt::format("found no entries: no line here starts with a number, as in {}; {}",
                    excerpt(trim_line(titles_.front().line.text)), table_advice),
        titles_.front().line.number);
  }
}

std::optional<Row> Preamble::next_row() {
  Fields fields;
  while (std::optional<Line> line = lines_.next_line()) {
    at_line(line->number, [&] { split_fields(line->text, fields); });
    if (above_data_ && trim_line(line->text).starts_with(';')) {
      has_semicolon_comments_ = has_semicolon_comments_ || is_old_mlir_banner(*line);
      if (has_semicolon_comments_) continue;
    }
    if (!fields.empty()) return Row{*line, {fields.cells.begin(), fields.cells.end()}};
    if (above_data_) keep_comment(*line);
  }
  return std::nullopt;
}

void Preamble::keep_comment(const Line& line) {
  if (!banner_ && is_banner(line.text)) banner_ = as_words(line);
  if (comments_.size() == most_comments) return;
  std::string text = line.text;
  std::ranges::replace(text, '#', ' ');
  Row words = as_words({line.number, text});
  if (words.width() > 0) comments_.push_back({line, std::move(words.cells)});
}

bool Preamble::first_number_is_next_width() {
  return width(1) != 0 && try_real(peek(0)->cells.front()) == static_cast<double>(width(1));
}

const Row* Preamble::peek(std::size_t distance) {
  while (ahead_.size() <= distance) {
    std::optional<Row> row = next_row();
    if (!row) return nullptr;
    ahead_.push_back(std::move(*row));
  }
  return &ahead_[distance];
}

std::size_t Preamble::width(std::size_t distance) {
  const Row* row = peek(distance);
  return row == nullptr ? 0 : row->width();
}

std::vector<Index> Preamble::take_numbers(std::string_view what, std::optional<std::size_t> count) {
  if (peek(0) == nullptr) {
    throw BadInput(fmt::format("the file ends before its line with {}", what), lines_.lines_read());
  }
  const Row row = std::move(ahead_.front());
  ahead_.pop_front();
  line_taken_ = row.line.number;
  return at_line(line_taken_, [&] {
    if (count && row.width() != *count) {
      throw BadInput(fmt::format("expected {} ({}), but found {}",
                                 counted(*count, "number", "numbers"), what, row.width()));
    }
    std::vector<Index> numbers;
    for (const std::string& cell : row.cells) numbers.push_back(parse_whole(cell, "header field"));
    return numbers;
  });
}

std::vector<Line> Preamble::remaining_lines() const {
  std::vector<Line> lines;
  for (const Row& row : ahead_) lines.push_back(row.line);
  return lines;
}

}  // namespace spbench
