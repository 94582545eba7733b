// A sparse matrix as Octave's `save` writes it. Comments such as "# rows: 5" declare the shape and
// the count, and a complex value is spelt (1.5,-2).
#include <fmt/format.h>

#include <algorithm>

#include "data/io/bad_input.hpp"
#include "data/io/dialects/registry.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench::dialects {
namespace {

/// The last comment that starts with `keyword` and has more to say, or null.
const Row* find_keyword(const Preamble& preamble, std::string_view keyword) {
  const Row* found = nullptr;
  for (const Row& comment : preamble.comments()) {
    if (comment.width() > 1 && comment.cells.front() == keyword) found = &comment;
  }
  return found;
}

bool type_has(const Preamble& preamble, std::string_view word) {
  const Row* type = find_keyword(preamble, "type:");
  return type != nullptr && std::ranges::count(type->cells, word) > 0;
}

bool declares_sparse_matrix(Preamble& preamble, const ReadSettings& /*settings*/) {
  return type_has(preamble, "sparse") && type_has(preamble, "matrix") &&
         (find_keyword(preamble, "rows:") != nullptr || find_keyword(preamble, "name:") != nullptr);
}

Index declared_number(const Preamble& preamble, std::string_view keyword) {
  const Row* comment = find_keyword(preamble, keyword);
  if (comment == nullptr)
    throw BadInput(fmt::format("Octave's header lacks its line '# {}'", keyword), 1);
  return at_line(comment->line.number,
                 [&] { return parse_whole(comment->cells[1], "header field"); });
}

void separate_complex_parts(std::string_view line, std::string& plain) {
  for (const char c : line) {
    if (c != '(' && c != ')') plain += c == ',' ? ' ' : c;
  }
}

Header read_octave_header(Preamble& preamble, const ReadSettings& /*settings*/) {
  Header header;
  header.order = 2;
  header.base = 1;
  header.sizes = {declared_number(preamble, "rows:"), declared_number(preamble, "columns:")};
  if (const Row* count = find_keyword(preamble, "nnz:")) {
    header.count = declared_number(preamble, "nnz:");
    header.count_line = count->line.number;
  }
  header.is_complex = type_has(preamble, "complex");
  if (header.is_complex) header.respell = separate_complex_parts;
  return header;
}

}  // namespace

DialectReader octave() {
  return {.id = Dialect::octave,
          .name = "octave",
          .matches_preamble = declares_sparse_matrix,
          .read_header = read_octave_header};
}

}  // namespace spbench::dialects
