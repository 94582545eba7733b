// MLIR's extended FROSTT opens with a line for the order and the count, and a line for the sizes.
#include "data/io/dialects/registry.hpp"
#include "data/io/text/numbers.hpp"

namespace spbench::dialects {
namespace {

bool opens_with_order_and_count(Preamble& preamble, const ReadSettings& /*settings*/) {
  if (preamble.width(0) != 2 || !preamble.first_number_is_next_width()) return false;
  // Two lines of two numbers may also be the first entries of a vector.
  return preamble.width(1) != 2 || preamble.width(2) == 3 ||
         (preamble.width(2) == 0 && try_real(preamble.peek(0)->cells[1]) == 0.0);
}

Header read_extended_header(Preamble& preamble, const ReadSettings& /*settings*/) {
  Header header;
  const std::vector<Index> numbers =
      preamble.take_numbers("the number of modes and the number of entries", 2);
  header.count = numbers[1];
  header.count_line = preamble.line_taken();
  take_sizes(preamble, numbers[0], header);
  return header;
}

}  // namespace

DialectReader extended() {
  return {.id = Dialect::extended,
          .name = "extended",
          .matches_preamble = opens_with_order_and_count,
          .read_header = read_extended_header};
}

}  // namespace spbench::dialects
