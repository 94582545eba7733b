#include "data/io/table/table_rows.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "data/io/text/fields.hpp"

namespace spbench {
namespace {

class RowParser {
 public:
  RowParser(ByteSource& source, char separator, std::size_t longest_row)
      : source_(source),
        lines_(source_, longest_row),
        separator_(separator),
        longest_row_(longest_row) {}

  void read(const std::function<bool(const TableRow&)>& visit) {
    while (has_line(0)) {
      const Index number = ahead_.front().number;
      const bool is_blank = trim_line(ahead_.front().text).empty();
      cells_.clear();
      unquoted_.clear();
      quoted_bytes_ = 0;
      for (at_ = {}; at_.column <= text(at_.line).size(); ++at_.column) take_cell();
      if (!is_blank && !visit({cells_, number})) return;
      if (!is_blank && cells_.size() > 1) width_ = cells_.size();
      for (std::size_t line = 0; line <= at_.line; ++line) ahead_.pop_front();
    }
  }

 private:
  struct Place {
    std::size_t line = 0;  ///< In `ahead_`.
    std::size_t column = 0;
  };

  bool has_line(std::size_t line) {
    if (line < ahead_.size()) return true;
    std::optional<Line> next = lines_.next_line();
    if (!next) return false;
    if (next->text.ends_with('\r')) next->text.pop_back();
    if (next->text.size() > longest_row_) throw BadInput(too_long(), next->number);
    ahead_.push_back(std::move(*next));
    return true;
  }

  std::string too_long() const {
    return "the row is longer than " + human_bytes(static_cast<double>(longest_row_));
  }

  bool is_strict() const { return separator_ == ',' || separator_ == ';'; }

  /// For a quote that does not open a proper cell. That is an error in CSV, and else plain text.
  template <class Fault = BadInput>
  bool decline_quote(const std::string& cause) const {
    if (is_strict()) throw Fault(cause, ahead_.front().number);
    return false;
  }

  std::string_view text(std::size_t line) const { return ahead_[line].text; }

  /// From there up to the next separator.
  std::string_view bare_cell(Place from) const {
    const std::string_view rest = text(from.line).substr(from.column);
    return rest.substr(0, rest.find(separator_));
  }

  bool is_whole_row(std::size_t line) const {
    return !is_strict() &&
           static_cast<std::size_t>(std::ranges::count(text(line), separator_)) + 1 == width_;
  }

  void take_cell() {
    const std::string_view bare = bare_cell(at_);
    const std::string_view cell = trim_line(bare);
    if (cell.starts_with('"') && take_quoted({at_.line, at_.column + bare.find('"') + 1})) return;
    cells_.push_back(cell);
    at_.column += bare.size();
  }

  /// `from` is just after the opening quote. Outside CSV, a quote that would join the cells of a
  /// whole row, or two whole rows, is plain text.
  bool take_quoted(Place from) {
    std::string cell;
    int whole_rows = is_whole_row(from.line) ? 1 : 0;
    for (;;) {
      const std::string_view rest = text(from.line).substr(from.column);
      const std::size_t quote = rest.find('"');
      cell += rest.substr(0, quote);
      if (quote == std::string_view::npos) {
        from = {from.line + 1, 0};
        if (quoted_bytes_ + cell.size() > longest_row_)
          return decline_quote(too_long() + "; look for a quote that is never closed");
        if (!has_line(from.line))
          return decline_quote<UnclosedQuote>("a quote in this row is never closed");
        if (is_whole_row(from.line) && ++whole_rows > 1) return false;
        cell += '\n';
      } else if (rest.substr(quote).starts_with("\"\"")) {
        cell += '"';
        from.column += quote + 2;
      } else {
        from.column += quote + 1;
        break;
      }
    }
    const bool joins_cells =
        from.line == 0 && whole_rows == 1 && cell.find(separator_) != std::string::npos;
    if (joins_cells || !trim_line(bare_cell(from)).empty())
      return decline_quote(
          "a quoted cell goes on after its closing quote; write a quote in it as \"\"");
    quoted_bytes_ += cell.size();
    cells_.push_back(unquoted_.emplace_back(std::move(cell)));
    at_ = {from.line, from.column + bare_cell(from).size()};
    return true;
  }

  PeekableSource source_;
  LineReader lines_;
  char separator_;
  std::size_t longest_row_;
  std::size_t quoted_bytes_ = 0;  ///< In the current row.
  std::size_t width_ = 0;         ///< Of the last row.
  std::deque<Line> ahead_;        ///< From the current row's first line on.
  Place at_;
  std::deque<std::string> unquoted_;
  std::vector<std::string_view> cells_;
};

}  // namespace

void for_each_table_row(ByteSource& source, char separator,
                        const std::function<bool(const TableRow&)>& visit,
                        std::size_t longest_row) {
  RowParser(source, separator, longest_row).read(visit);
}

}  // namespace spbench
