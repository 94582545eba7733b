// Recognises a text file's dialect, and reads what it declares.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/io/dialects/symmetry.hpp"
#include "data/io/loaded_tensor.hpp"
#include "data/io/text/line_reader.hpp"
#include "data/io/text/preamble.hpp"

namespace spbench {

struct Header {
  Dialect dialect = Dialect::frostt;
  std::size_t order = 0;
  std::vector<Index> sizes;  ///< Empty if undeclared.
  std::optional<Index> count;
  Index count_line = 0;
  std::optional<Index> base;  ///< Empty if it is to be inferred.

  bool has_indices = true;  ///< Or else values fill the shape, first mode fastest.
  bool has_values = true;   ///< Or else every value is 1.
  bool is_complex = false;
  Symmetry symmetry = Symmetry::general;
  /// The line that promises one triangle. If it is 0, (i, j) and (j, i) are plain duplicates.
  Index symmetry_line = 0;

  bool is_square = false;          ///< Both modes number the vertices of one graph.
  bool may_be_edges = false;       ///< It is read as a vector, and judged afterwards.
  bool value_is_optional = false;  ///< A line without one has the value 1.
  bool may_end_in_time = false;    ///< A field after the value is ignored.
  /// If set, it appends the line to `plain` in a spelling that the parser knows.
  void (*respell)(std::string_view line, std::string& plain) = nullptr;

  std::vector<Line> first_entries;  ///< Those that were read to tell the dialect.
  std::vector<Remark> remarks;

  std::size_t indices_a_line() const { return has_indices ? order : 0; }
  std::size_t values_a_line() const { return (has_values ? 1U : 0U) + (is_complex ? 1U : 0U); }
};

/// Leaves `lines` at or among the entries. Throws BadInput.
Header read_header(LineReader& lines, const ReadSettings& settings);

/// Throws BadInput unless the order is one that spbench takes.
std::size_t checked_order(Index order);

/// Checks the order, which was on the line taken last, and takes the line of sizes.
void take_sizes(Preamble& preamble, Index order, Header& header);

/// `--dims` if it was given, after checking it against the order, or else `declared`.
std::vector<Index> effective_sizes(const ReadOptions& options, std::size_t order,
                                   std::vector<Index> declared);

}  // namespace spbench
