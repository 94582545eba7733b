// Tensor Toolbox's files have the word sptensor, then lines for the order, the sizes and the count.
#include <fmt/format.h>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/dialects/registry.hpp"

namespace spbench::dialects {
namespace {

bool has_sptensor_line(Preamble& preamble, const ReadSettings& /*settings*/) {
  return preamble.sptensor_line().has_value();
}

Header read_sptensor_header(Preamble& preamble, const ReadSettings& /*settings*/) {
  const auto& opening = preamble.sptensor_line();
  if (!opening) throw BadInput("found no line with the word sptensor", 1);
  Header header;
  for (std::size_t i = 1; i < opening->width(); ++i) {
    const std::string& word = opening->cells[i];
    if (word != "indices-start-at-zero" && word != "indices-start-at-one") {
      throw BadInput(fmt::format("the sptensor option {} is unknown", excerpt(word)),
                     opening->line.number);
    }
    header.base = word.ends_with("zero") ? 0 : 1;
  }
  take_sizes(preamble, preamble.take_numbers("the order", 1).front(), header);
  header.count = preamble.take_numbers("the count", 1).front();
  header.count_line = preamble.line_taken();
  return header;
}

}  // namespace

DialectReader sptensor() {
  return {.id = Dialect::sptensor,
          .name = "sptensor",
          .matches_preamble = has_sptensor_line,
          .read_header = read_sptensor_header};
}

}  // namespace spbench::dialects
