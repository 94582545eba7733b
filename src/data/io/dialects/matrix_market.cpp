// Matrix Market: a banner that names the layout, a line of sizes, and the entries.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/dialects/registry.hpp"

namespace spbench::dialects {
namespace {

std::string banner_word(const Row& banner, std::size_t position,
                        const std::vector<std::string_view>& allowed) {
  std::string word = position < banner.width() ? banner.cells[position] : "";
  if (std::ranges::find(allowed, word) == allowed.end()) {
    throw BadInput(fmt::format("the Matrix Market banner has {} where it needs one of {}",
                               word.empty() ? "nothing" : excerpt(word), fmt::join(allowed, ", ")),
                   banner.line.number);
  }
  return word;
}

/// Returns the order, unless the size line is to tell it.
std::optional<std::size_t> read_banner(const Row& banner, Header& header) {
  const std::string object = banner_word(banner, 1, {"matrix", "vector", "tensor"});
  header.has_indices = banner_word(banner, 2, {"coordinate", "array"}) == "coordinate";
  const std::string field = banner_word(
      banner, 3, {"real", "double", "integer", "unsigned-integer", "pattern", "complex"});
  header.has_values = field != "pattern";
  header.is_complex = field == "complex";
  if (banner.width() > 4) {
    const std::string symmetry =
        banner_word(banner, 4, {"general", "symmetric", "skew-symmetric", "hermitian"});
    if (symmetry == "skew-symmetric") header.symmetry = Symmetry::skew;
    if (symmetry == "symmetric") header.symmetry = Symmetry::symmetric;
    if (symmetry == "hermitian") header.symmetry = Symmetry::hermitian;
  }
  if (!header.has_indices && !header.has_values) {
    throw BadInput("a Matrix Market array cannot be a pattern", banner.line.number);
  }
  if (object == "tensor") return std::nullopt;
  return object == "matrix" ? 2 : 1;
}

bool has_banner(Preamble& preamble, const ReadSettings& /*settings*/) {
  return preamble.banner().has_value();
}

Header read_matrix_market_header(Preamble& preamble, const ReadSettings& /*settings*/) {
  if (!preamble.banner()) throw BadInput("found no %%MatrixMarket banner", 1);
  Header header;
  header.base = 1;
  header.symmetry_line = preamble.banner()->line.number;
  std::optional<std::size_t> width = read_banner(*preamble.banner(), header);
  if (width && header.has_indices) ++*width;
  header.sizes = preamble.take_numbers(
      header.has_indices ? "the sizes and the number of entries" : "the sizes", width);
  header.count_line = preamble.line_taken();
  if (header.has_indices) {
    header.count = header.sizes.back();
    header.sizes.pop_back();
  }
  header.order = header.sizes.size();
  return header;
}

}  // namespace

DialectReader matrix_market() {
  return {.id = Dialect::matrix_market,
          .name = "mtx",
          .extensions = {".mtx", ".ttx"},
          .matches_preamble = has_banner,
          .read_header = read_matrix_market_header};
}

}  // namespace spbench::dialects
