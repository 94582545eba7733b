// KONECT's graphs. The second comment is optional, and so are an edge's weight and time:
//
//     % sym positive
//     % EDGES ROWS COLUMNS
//     FROM TO WEIGHT TIME
#include <algorithm>

#include "data/io/bad_input.hpp"
#include "data/io/dialects/registry.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench::dialects {
namespace {

/// "sym", "asym" or "bip", or empty if the first comment is not KONECT's.
std::string kind_of_graph(const Preamble& preamble) {
  if (preamble.comments().empty()) return "";
  const Row& first = preamble.comments().front();
  const std::string& word = first.cells.front();
  const bool is_kind = word == "sym" || word == "asym" || word == "bip";
  const std::string weights = first.width() > 1 ? first.cells[1] : "unweighted";
  const bool names_weights = weights.ends_with("weighted") || weights.ends_with("signed") ||
                             weights == "positive" || weights == "dynamic";
  return is_kind && names_weights && first.line.text.find('#') == std::string::npos ? word : "";
}

bool names_kind_of_graph(Preamble& preamble, const ReadSettings& /*settings*/) {
  return !kind_of_graph(preamble).empty();
}

void read_counts(const Row& comment, Header& header) {
  if (comment.width() != 3 || !std::ranges::all_of(comment.cells, is_number)) return;
  header.count_line = comment.line.number;
  at_line(header.count_line, [&] {
    header.count = parse_whole(comment.cells[0], "count");
    header.sizes = {parse_whole(comment.cells[1], "size"), parse_whole(comment.cells[2], "size")};
  });
  if (header.is_square) header.sizes.assign(2, std::ranges::max(header.sizes));
}

Header read_konect_header(Preamble& preamble, const ReadSettings& /*settings*/) {
  const std::string kind = kind_of_graph(preamble);
  if (kind.empty()) throw BadInput("a KONECT file must open with % sym, % asym or % bip", 1);
  Header header;
  header.order = 2;
  header.is_square = kind != "bip";
  if (kind == "sym") header.symmetry = Symmetry::symmetric;
  header.value_is_optional = true;
  header.may_end_in_time = true;
  if (preamble.comments().size() > 1) read_counts(preamble.comments()[1], header);
  return header;
}

}  // namespace

DialectReader konect() {
  return {.id = Dialect::konect,
          .name = "konect",
          .matches_preamble = names_kind_of_graph,
          .read_header = read_konect_header};
}

}  // namespace spbench::dialects
