#include "report/latex.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/text.hpp"
#include "report/text_layout.hpp"
#include "report/unique_names.hpp"

namespace spbench::report {
namespace {

// LaTeX sets \@nodocument to \relax when a document begins.
constexpr const char* latex_opening =
    R"(% Written by spbench report. Compile this file by itself, or \input it into a paper that has
% \usepackage{booktabs}. With \usepackage{graphicx} too, a wide table shrinks to fit its column.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\spbenchnext{}\def\spbenchflush{}\def\spbenchend{}
\else
  \def\spbenchnext{\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}}
  \def\spbenchflush{\clearpage}\def\spbenchend{\end{document}}
\fi
\spbenchnext
\providecommand{\spbenchfit}[1]{\sbox0{#1}\ifdefined\resizebox\ifdim\wd0>\linewidth
  \sbox0{\resizebox{\linewidth}{!}{#1}}\fi\fi\usebox0}
)";

/// pdfLaTeX stops at a character that its font lacks. The default font has the accented letters of
/// Western Europe, so any other is spelt as its number.
std::string latex_character(const Character& character) {
  constexpr std::u32string_view missing = U"ÐÞðþ";
  const char32_t code = character.code;
  if (code == U'×') return R"($\times$)";
  if (code >= U'À' && code <= U'ÿ' && missing.find(code) == std::u32string_view::npos)
    return std::string(character.bytes);
  return fmt::format("{{[U+{:04X}]}}", static_cast<unsigned>(code));
}

std::string latex_text(const std::string& text) {
  // The braces keep `[` and `*` from being read as part of the \\ before them, and break ligatures.
  static const std::map<std::string, const char*> special{{"\\", "\\textbackslash{}"},
                                                          {"^", "\\textasciicircum{}"},
                                                          {"~", "\\textasciitilde{}"},
                                                          {"<", "\\textless{}"},
                                                          {">", "\\textgreater{}"},
                                                          {"|", "\\textbar{}"},
                                                          {"`", "\\textasciigrave{}"},
                                                          {"\"", "\\texttt{\\char34}"},
                                                          {"[", "{[}"},
                                                          {"*", "{*}"}};
  std::string escaped;
  const std::string shown = displayable(text);
  for (const Character& next : characters_of(shown)) {
    const std::string character(next.bytes);
    if (character.size() > 1) {
      escaped += latex_character(next);
    } else if (special.contains(character)) {
      escaped += special.at(character);
    } else if (character.find_first_of("#$%&_{}") == 0) {
      escaped += '\\' + character;
    } else {
      escaped += character == "-" && escaped.ends_with('-') ? "{}-" : character;
    }
  }
  return escaped;
}

/// A long name takes several lines, or the whole table would have to shrink.
std::string latex_cell(const std::string& text) {
  constexpr double widest_cell = 220;
  std::vector<std::string> lines = wrap_text(text, widest_cell);
  std::ranges::transform(lines, lines.begin(), latex_text);
  return lines.size() == 1 ? lines.front()
                           : fmt::format(R"(\shortstack[l]{{{}}})", fmt::join(lines, "\\\\"));
}

std::string latex_row(const std::vector<Cell>& row) {
  std::vector<std::string> cells;
  for (const auto& [text, tone] : row) {
    const bool is_bold = tone == Tone::strong || tone == Tone::best;
    cells.push_back(is_bold && !text.empty() ? "\\textbf{" + latex_cell(text) + '}'
                                             : latex_cell(text));
  }
  return fmt::format("{} \\\\\n", fmt::join(cells, " & "));
}

/// A heading of several words takes two lines, which keeps the table narrow.
std::string latex_heading(const Table::Column& column) {
  const std::string& heading = column.heading;
  const std::size_t blank = heading.rfind(' ', heading.size() * 2 / 3);
  if (blank == std::string::npos) return latex_text(heading);
  return fmt::format(R"(\shortstack[{}]{{{}\strut\\{}\strut}})",
                     column.kind == Table::Kind::number ? 'r' : 'l',
                     latex_text(heading.substr(0, blank)), latex_text(heading.substr(blank + 1)));
}

std::string latex_float(const Table& table, std::span<const std::vector<Cell>> rows,
                        const std::string& caption, const std::string& label,
                        const std::string& notes) {
  constexpr std::size_t most_in_one_column = 5;
  std::string alignment;
  std::vector<std::string> headings;
  for (const Table::Column& column : table.columns) {
    alignment += column.kind == Table::Kind::number ? 'r' : 'l';
    headings.push_back(latex_heading(column));
  }
  std::string body;
  for (const std::vector<Cell>& row : rows) body += latex_row(row);
  if (&rows.back() == &table.rows.back() && !table.total.empty())
    body += "\\midrule\n" + latex_row(table.total);
  return fmt::format(R"(
\begin{{table{0}}}[htbp]
\centering\small\setlength{{\tabcolsep}}{{4pt}}
\caption{{{1}}}
\label{{tab:{2}}}
\smallskip
\spbenchfit{{\begin{{tabular}}{{{3}}}
\toprule
{4} \\
\midrule
{5}\bottomrule
\end{{tabular}}}}
{6}\end{{table{0}}}
)",
                     table.columns.size() > most_in_one_column ? "*" : "", latex_text(caption),
                     label, alignment, fmt::join(headings, " & "), body,
                     notes.empty() ? ""
                                   : fmt::format("\\par\\smallskip{{\\footnotesize {}\\par}}\n",
                                                 latex_text(notes)));
}

std::string latex_comment(const std::string& sentence) {
  return "% " + latex_text(sentence) + '\n';
}

struct Floats {
  std::vector<std::string> texts;
  UniqueNames labels;
  std::string machine;  ///< The next table's small print names it.

  /// `top` is the chapter's own section, in which `section` lies.
  void add(const Section& section, const Section& top) {
    for (const Table& table : section.tables) {
      if (!table.name.empty())
        add(table, top.file_prefix, top.file_prefix.empty() ? "" : top.title + ". ");
    }
    for (const Section& inner : section.subsections) add(inner, top);
  }

  void add(Table table, const std::string& prefix, const std::string& topic) {
    // A float cannot break across pages.
    constexpr std::size_t most_rows = 35;
    if (!machine.empty()) table.notes.push_back("Measured on " + machine + '.');
    for (std::size_t first = 0; first < table.rows.size(); first += most_rows) {
      const auto rows =
          std::span(table.rows).subspan(first, std::min(most_rows, table.rows.size() - first));
      texts.push_back(latex_float(table, rows, topic + (first == 0 ? table.caption : "Continued."),
                                  labels.take(prefix + ' ' + table.name), table.small_print()));
    }
  }
};

/// As comments, so that they are there to paste and do not land in a paper by themselves.
std::string latex_findings(const Chapter& chapter) {
  std::string text;
  for (std::size_t i = 0; i < chapter.sections.size(); ++i) {
    std::string lines;
    if (i < chapter.answers.size()) {
      for (const std::string& line : chapter.answers[i].lines) lines += latex_comment(line);
    }
    for (const Cell& paragraph : chapter.sections[i].paragraphs)
      lines += latex_comment(paragraph.text);
    if (!lines.empty())
      text += '\n' + latex_comment("Findings on " + chapter.sections[i].title + ':') + lines;
  }
  return text;
}

}  // namespace

std::string as_latex(const Document& document) {
  std::string text = latex_opening;
  Floats all;
  all.add(document.tensors, document.tensors);
  for (const Chapter& chapter : document.chapters) {
    text += latex_findings(chapter);
    all.machine = chapter.title;
    for (const Section& section : chapter.sections) {
      const std::size_t earlier = all.texts.size();
      all.add(section, section);
      if (document.chapters.size() == 1 && all.texts.size() > earlier) all.machine.clear();
    }
  }
  const std::vector<std::string>& floats = all.texts;
  if (floats.empty()) text += "\nNo case has a time.\n";
  // LaTeX can hold only so many floats back.
  constexpr std::size_t most_pending = 12;
  for (std::size_t i = 0; i < floats.size(); ++i)
    text += floats[i] + ((i + 1) % most_pending == 0 ? "\\spbenchflush\n" : "");
  return text + "\n\\spbenchend\n";
}

std::string figures_as_latex(const std::vector<const Figure*>& figures, const std::string& folder) {
  std::string text = fmt::format(
      "% Written by spbench report. \\input this file into a paper that has "
      "\\usepackage{{graphicx}}.\n"
      "% If the figures are in another folder, define \\spbenchfigures first.\n"
      "\\providecommand{{\\spbenchfigures}}{{{}}}\n",
      folder);
  for (const Figure* figure : figures) {
    text += fmt::format(R"(
\begin{{figure}}[htbp]
\centering\includegraphics[width=\linewidth]{{\spbenchfigures/{0}.pdf}}
\caption{{{1}}}
\label{{fig:{0}}}
\end{{figure}}
)",
                        figure->name, latex_text(figure->topic + ". " + figure->caption));
  }
  return text;
}

}  // namespace spbench::report
