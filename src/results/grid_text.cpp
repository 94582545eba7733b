// Lays a grid out for a terminal of a given width.
#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/text.hpp"
#include "results/grid.hpp"

namespace spbench {
namespace {

using Columns = std::vector<std::size_t>;

constexpr std::size_t column_gap = 2;
constexpr std::size_t remark_indent = 6;
/// The widths to which a column of text may shrink, at first and as a last resort.
constexpr std::size_t roomy_text = 24;
constexpr std::size_t tight_text = 12;

/// Some of a grid's columns, side by side.
struct GridBlock {
  Columns columns;
  std::vector<std::size_t> widths{};
  std::optional<std::size_t> remark{};  ///< A column whose text goes beneath each row.
};

class GridText {
 public:
  GridText(const Grid& grid, TextStyle style) : grid_(grid), style_(style), lines_(1) {
    for (const Grid::Column& column : grid.columns) lines_.front().cells.push_back(column.heading);
    lines_.insert(lines_.end(), grid.rows.begin(), grid.rows.end());
    for (Grid::Row& line : lines_)
      std::ranges::transform(line.cells, line.cells.begin(), printable);
  }

  std::string whole() const {
    Columns all(grid_.columns.size());
    std::iota(all.begin(), all.end(), 0);
    if (const auto block = squeezed({all}, unlimited_width)) return render(*block);
    std::erase_if(all, [&](std::size_t column) {
      return column >= grid_.key_columns && widest_cell(column, 1) == 0;
    });
    return render_fitted(all);
  }

 private:
  bool is_text(std::size_t column) const {
    return grid_.columns[column].align == Grid::Align::left;
  }

  std::size_t widest_cell(std::size_t column, std::size_t first_line) const {
    std::size_t width = 0;
    for (std::size_t i = first_line; i < lines_.size(); ++i)
      width = std::max(width, columns_of(lines_[i].cells[column]));
    return width;
  }

  /// Narrows the widest text until the block fits, or until none is wider than `narrowest`.
  GridBlock narrowed(GridBlock block, std::size_t narrowest) const {
    for (const std::size_t column : block.columns) block.widths.push_back(widest_cell(column, 0));
    const std::vector<std::size_t> natural = block.widths;
    for (std::size_t most = style_.width; width_of(block) > style_.width && most >= narrowest;
         --most) {
      for (std::size_t i = 0; i < natural.size(); ++i) {
        if (is_text(block.columns[i])) block.widths[i] = std::min(natural[i], most);
      }
    }
    return block;
  }

  static std::size_t width_of(const GridBlock& block) {
    return std::accumulate(block.widths.begin(), block.widths.end(),
                           column_gap * block.widths.size());
  }

  std::optional<GridBlock> squeezed(const GridBlock& block, std::size_t narrowest) const {
    const GridBlock narrow = narrowed(block, narrowest);
    return width_of(narrow) <= style_.width ? std::optional(narrow) : std::nullopt;
  }

  std::optional<GridBlock> as_one_block(Columns columns, std::size_t narrowest) const {
    if (auto block = squeezed({columns}, std::max(narrowest, roomy_text))) return block;
    const std::size_t last = columns.back();
    if (last < grid_.key_columns || !is_text(last)) return squeezed({columns}, narrowest);
    columns.pop_back();
    return squeezed({.columns = columns, .remark = last}, narrowest);
  }

  std::string render_fitted(const Columns& columns) const {
    if (const auto block = as_one_block(columns, roomy_text)) return render(*block);
    const auto is_secondary = [&](std::size_t column) {
      return grid_.columns[column].is_secondary;
    };
    const std::size_t keys = std::min(grid_.key_columns, columns.size());
    const std::size_t others = columns.size() - keys;
    const auto secondary = static_cast<std::size_t>(std::ranges::count_if(columns, is_secondary));
    const bool has_both_kinds = secondary > 0 && secondary < others;
    if (!has_both_kinds) {
      if (const auto block = as_one_block(columns, tight_text)) return render(*block);
      if (others < 2) return render(narrowed({columns}, tight_text));
    }
    Columns first;
    Columns second;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const bool moves = has_both_kinds ? is_secondary(columns[i]) : i >= keys + (others + 1) / 2;
      if (!moves) first.push_back(columns[i]);
      if (moves || i < keys) second.push_back(columns[i]);
    }
    return render_fitted(first) + '\n' + render_fitted(second);
  }

  std::vector<std::string> lines_of(const Grid::Row& row, const GridBlock& block) const {
    std::vector<std::string> lines;
    std::size_t start = column_gap;
    for (std::size_t i = 0; i < block.columns.size(); start += block.widths[i++] + column_gap) {
      const std::size_t column = block.columns[i];
      const std::vector<std::string> parts = wrap_words(row.cells[column], block.widths[i]);
      lines.resize(std::max(lines.size(), parts.size()));
      for (std::size_t line = 0; line < parts.size(); ++line) {
        const std::size_t padding = is_text(column) ? 0 : block.widths[i] - columns_of(parts[line]);
        lines[line] += std::string(start + padding - columns_of(lines[line]), ' ') + parts[line];
      }
    }
    if (block.remark && &row != &lines_.front() && !row.cells[*block.remark].empty()) {
      const std::string remark =
          fmt::format("{:{}}{}: {}", "", remark_indent, lines_.front().cells[*block.remark],
                      row.cells[*block.remark]);
      for (std::string& line : split_at(fit_lines(remark, style_.width), '\n'))
        lines.push_back(std::move(line));
    }
    return lines;
  }

  std::string render(const GridBlock& block) const {
    const auto mark = grid_.highlight == Grid::Highlight::good ? fmt::terminal_color::green
                                                               : fmt::terminal_color::red;
    std::string text;
    for (const Grid::Row& row : lines_) {
      for (std::string& line : lines_of(row, block)) {
        line.erase(line.find_last_not_of(' ') + 1);
        text += style_.has_colour && row.highlighted ? fmt::format(fg(mark), "{}", line) : line;
        text += '\n';
      }
    }
    return text;
  }

  const Grid& grid_;
  TextStyle style_;
  std::vector<Grid::Row> lines_;  ///< The headings, and then the rows.
};

}  // namespace

std::string Grid::as_text(TextStyle style) const { return GridText(*this, style).whole(); }

}  // namespace spbench
