#include "io/matrix_market.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/bad_input.hpp"

namespace spbench {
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

}  // namespace

Header read_matrix_market_header(Preamble& preamble) {
  if (!preamble.banner()) throw BadInput("found no %%MatrixMarket banner", 1);
  Header header;
  header.base = 1;
  std::optional<std::size_t> width = read_banner(*preamble.banner(), header);
  if (width && header.has_indices) ++*width;
  header.sizes =
      preamble.take_numbers(header.has_indices ? "the sizes and the count" : "the sizes", width);
  header.count_line = preamble.line_taken();
  if (header.has_indices) {
    header.count = header.sizes.back();
    header.sizes.pop_back();
  }
  header.order = header.sizes.size();
  return header;
}

void check_symmetry(const Header& header) {
  if (header.symmetry != Symmetry::general &&
      (header.order != 2 || header.sizes[0] != header.sizes[1])) {
    throw BadInput(fmt::format("only a square matrix can be symmetric, and this is {}",
                               shape_text(header.sizes)),
                   header.count_line);
  }
}

void mirror(Entries& entries, Symmetry symmetry) {
  if (symmetry == Symmetry::general) return;
  Buffer<Index>& rows = entries.coordinates[0];
  Buffer<Index>& columns = entries.coordinates[1];
  const Index count = entries.size();
  Index end = count;
  for (Index i = 0; i < count; ++i) end += rows[i] != columns[i] ? 1 : 0;
  entries.resize(end);
  const auto put = [&](Index row, Index column, Index source) {
    rows[--end] = row;
    columns[end] = column;
    entries.copy(source, end);
  };
  const bool negates = symmetry == Symmetry::skew;
  const bool negates_extras = !entries.extras.empty() &&
                              (negates || (symmetry == Symmetry::hermitian && entries.is_complex));
  for (Index i = count; i-- > 0;) {
    if (rows[i] != columns[i]) {
      put(columns[i], rows[i], i);
      if (negates) entries.values[end] = -entries.values[end];
      if (negates_extras) entries.extras[end] = 0 - entries.extras[end];
    }
    put(rows[i], columns[i], i);
  }
}

void place_array_values(std::vector<EntryBlock>& blocks, const Header& header) {
  // A symmetric array lists each column from the diagonal down, a skew one from just below it.
  const auto top_of = [&](Index column) {
    if (header.symmetry == Symmetry::general) return Index{0};
    return header.symmetry == Symmetry::skew ? column + 1 : column;
  };
  std::vector<Index> next(header.order, 0);
  next[0] = top_of(0);
  Entries entries(header.order);
  entries.is_complex = header.is_complex;
  for (EntryBlock& block : blocks) {
    block.read_numbers(entries);
    entries.resize(block.size());
    for (Index i = 0; i < entries.size(); ++i) {
      for (std::size_t mode = 0; mode < next.size(); ++mode)
        entries.coordinates[mode][i] = next[mode];
      std::size_t mode = 0;
      while (++next[mode] == header.sizes[mode] && mode + 1 < next.size()) next[mode++] = 0;
      if (mode > 0) next[0] = top_of(next[1]);
    }
    mirror(entries, header.symmetry);
    block = tensor_block(entries);
  }
}

}  // namespace spbench
