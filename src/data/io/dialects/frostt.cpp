// FROSTT's .tns has no header. Each line holds indices and then a value.
#include <fmt/format.h>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/dialects/registry.hpp"
#include "data/io/text/titles.hpp"

namespace spbench::dialects {
namespace {

/// The first entry sets the order, so a fault in it would otherwise be blamed on a sound line.
void check_first_entry(Preamble& preamble) {
  const Row& first = *preamble.peek(0);
  // Some programs end every line with a separator, so only a wider line shows a missing value.
  if (const std::size_t cells = count_cells(first.line); cells > first.width()) {
    constexpr std::size_t most_rows_ahead = 1000;
    std::size_t ahead = 1;
    while (ahead < most_rows_ahead && preamble.width(ahead) == first.width()) ++ahead;
    if (preamble.width(ahead) > first.width() && preamble.width(ahead) <= cells)
      throw BadInput("the cell for the value is empty", first.line.number);
  }
  const std::size_t usual = preamble.width(1);
  if (usual != 0 && usual != first.width() && usual == preamble.width(2)) {
    throw BadInput(fmt::format("this line has {}, but the next lines have {}",
                               counted(first.width(), "field", "fields"), usual),
                   first.line.number);
  }
}

/// Octave users do save a list of entries so, as well as true dense matrices.
void doubt_dense_octave_matrix(const Preamble& preamble, Header& header) {
  for (const Row& comment : preamble.comments()) {
    if (comment.cells != std::vector<std::string>{"type:", "matrix"}) continue;
    header.remarks.push_back(
        {Remark::Kind::warning,
         "each row of this dense Octave matrix is read as indices and a value; "
         "to read the matrix itself, save sparse(A)",
         comment.line.number});
  }
}

Header infer_header(Preamble& preamble, const ReadSettings& settings) {
  Header header;
  const Row* first = preamble.peek(0);
  if (first == nullptr) {
    if (settings.dims.empty()) throw BadInput("the file is empty: it has no entries and no shape");
    header.order = settings.dims.size();
    return header;
  }
  if (first->width() == 1) {
    throw BadInput(
        fmt::format("{} is neither an entry (indices and a value) nor a header that gives the "
                    "number of modes, since the next line does not list that many sizes",
                    excerpt(first->cells[0])),
        first->line.number);
  }
  header.order = at_line(first->line.number, [&] { return checked_order(first->width() - 1); });
  check_first_entry(preamble);
  if (settings.dialect == Dialect::automatic) doubt_dense_octave_matrix(preamble, header);
  header.may_be_edges = header.order == 1 && settings.dialect == Dialect::automatic &&
                        !settings.is_operand && settings.dims.empty() &&
                        !has_value_column(preamble.titles());
  return header;
}

}  // namespace

DialectReader frostt() {
  return {.id = Dialect::frostt,
          .name = "frostt",
          .extensions = {".tns"},
          .matches_preamble = [](Preamble&, const ReadSettings&) { return true; },
          .read_header = infer_header};
}

}  // namespace spbench::dialects
