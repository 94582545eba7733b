// COMET's files have the sizes and the count on their first line. That line looks like an entry, so
// the dialect must be asked for.
#include "data/io/dialects/registry.hpp"

namespace spbench::dialects {
namespace {

Header read_sizes_line(Preamble& preamble, const ReadSettings& /*settings*/) {
  Header header;
  header.sizes = preamble.take_numbers("the sizes and the number of entries", std::nullopt);
  header.count = header.sizes.back();
  header.count_line = preamble.line_taken();
  header.sizes.pop_back();
  header.order = header.sizes.size();
  return header;
}

}  // namespace

DialectReader sizes_line() {
  return {.id = Dialect::sizes, .name = "sizes", .read_header = read_sizes_line};
}

}  // namespace spbench::dialects
