// ParTI's and PASTA's files open with a line for the order and a line for the sizes.
#include "data/io/dialects/registry.hpp"

namespace spbench::dialects {
namespace {

bool opens_with_order(Preamble& preamble, const ReadSettings& /*settings*/) {
  return preamble.width(0) == 1 && preamble.first_number_is_next_width();
}

Header read_parti_header(Preamble& preamble, const ReadSettings& /*settings*/) {
  Header header;
  take_sizes(preamble, preamble.take_numbers("the order", 1).front(), header);
  return header;
}

}  // namespace

DialectReader parti() {
  return {.id = Dialect::parti,
          .name = "parti",
          .matches_preamble = opens_with_order,
          .read_header = read_parti_header};
}

}  // namespace spbench::dialects
