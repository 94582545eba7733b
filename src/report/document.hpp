// A report's content, with no markup. Each output form renders it in its own way, and escapes it.
#pragma once

#include <string>
#include <vector>

#include "report/drawing.hpp"

namespace spbench::report {

/// `best`, `close` and `far` grade a time against the fastest in its row.
enum class Tone { plain, strong, alert, best, close, far };

struct Cell {
  std::string text;
  Tone tone = Tone::plain;
};

struct Table {
  enum class Kind { name, number, prose };
  struct Column {
    std::string heading;
    Kind kind = Kind::name;
  };

  std::string caption;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows{};
  std::vector<Cell> total{};  ///< A last row that sums the others up, if any.
  std::string footnote{};
  /// The end of its label. LaTeX has the tables with a name, and nothing else.
  std::string name{};
  std::vector<std::string> notes{};  ///< What a reader must know, and a caption has no room for.

  /// The notes and the footnote.
  std::string small_print() const {
    std::string text;
    for (const std::string& note : notes) text += note + ' ';
    text += footnote;
    return text.erase(text.find_last_not_of(' ') + 1);
  }
  std::string full_caption() const {
    return caption + (caption.empty() || small_print().empty() ? "" : " ") + small_print();
  }
};

/// What a figure draws. Each row has its names, and then its numbers.
struct Numbers {
  struct Row {
    std::vector<std::string> names;
    std::vector<double> values;
  };
  std::vector<std::string> headings;
  std::vector<Row> rows{};
};

struct Figure {
  std::string name;  ///< The last part of its file's name, which `name_figures` completes.
  std::string title;
  std::string caption;
  Drawing drawing;
  Numbers numbers;
  std::string topic{};  ///< `name_figures` makes it the section's title, if it is empty.
};

/// Its parts appear in the order of the members.
struct Section {
  std::string title;
  bool is_open = false;  ///< A page folds the other sections away.
  std::vector<Cell> paragraphs{};
  std::vector<Table> tables{};
  std::vector<Figure> figures{};
  std::vector<Section> subsections{};
  std::string file_prefix{};  ///< For its figures, and those of its subsections.
};

/// The result of one comparison, in a few lines at the top of the report.
struct Answer {
  std::string comparison;
  std::string pick;
  std::vector<std::string> lines;
};

/// All that concerns one machine.
struct Chapter {
  std::string title;
  std::vector<Answer> answers{};  ///< Each belongs to the section with the same index.
  std::vector<Section> sections{};
};

struct Document {
  std::string title;
  std::vector<Cell> paragraphs{};
  std::vector<Chapter> chapters{};
  Section tensors{};  ///< It has no table if no tensor was loaded.
};

}  // namespace spbench::report
