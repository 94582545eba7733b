#include "io/header.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "io/bad_input.hpp"
#include "io/matrix_market.hpp"
#include "io/numbers.hpp"
#include "io/preamble.hpp"
#include "io/titles.hpp"

namespace spbench {
namespace {

bool cell_is(const Row& row, std::size_t position, std::size_t number) {
  return try_real(row.cells[position]) == static_cast<double>(number);
}

Dialect recognize(Preamble& preamble) {
  if (preamble.banner()) return Dialect::matrix_market;
  if (preamble.sptensor_line()) return Dialect::sptensor;
  const std::size_t first_width = preamble.width(0);
  if (first_width == 0 || first_width > 2 || preamble.width(1) == 0 ||
      !cell_is(*preamble.peek(0), 0, preamble.width(1))) {
    return Dialect::frostt;
  }
  if (first_width == 1) return Dialect::parti;
  // Two lines of two numbers may also be the first entries of a vector.
  const bool is_header = preamble.width(1) != 2 || preamble.width(2) == 3 ||
                         (preamble.width(2) == 0 && cell_is(*preamble.peek(0), 1, 0));
  return is_header ? Dialect::extended : Dialect::frostt;
}

void take_order_and_sizes(Preamble& preamble, Header& header, bool count_follows_order) {
  const auto numbers = count_follows_order ? preamble.take_numbers("the order and the count", 2)
                                           : preamble.take_numbers("the order", 1);
  header.order = at_line(preamble.line_taken(), [&] { return checked_order(numbers[0]); });
  if (count_follows_order) {
    header.count = numbers[1];
    header.count_line = preamble.line_taken();
  }
  header.sizes = preamble.take_numbers("the sizes", header.order);
}

Header read_sptensor_header(Preamble& preamble) {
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
  take_order_and_sizes(preamble, header, false);
  header.count = preamble.take_numbers("the count", 1).front();
  header.count_line = preamble.line_taken();
  return header;
}

Header read_sizes_line(Preamble& preamble) {
  Header header;
  header.sizes = preamble.take_numbers("the sizes and the count", std::nullopt);
  header.count = header.sizes.back();
  header.count_line = preamble.line_taken();
  header.sizes.pop_back();
  header.order = header.sizes.size();
  return header;
}

Header infer_frostt_header(Preamble& preamble, const ReadSettings& settings) {
  Header header;
  const Row* first = preamble.peek(0);
  if (first == nullptr) {
    if (settings.dims.empty()) throw BadInput("the file is empty: it has no entries and no shape");
    header.order = settings.dims.size();
    return header;
  }
  if (first->width() == 1) {
    throw BadInput(fmt::format("{} is neither an entry, which has indices and a value, nor an "
                               "order that the next line's sizes bear out",
                               excerpt(first->cells[0])),
                   first->line.number);
  }
  header.order = at_line(first->line.number, [&] { return checked_order(first->width() - 1); });
  return header;
}

Header read_dialect(Dialect dialect, Preamble& preamble, const ReadSettings& settings) {
  Header header;
  switch (dialect) {
    case Dialect::matrix_market: return read_matrix_market_header(preamble);
    case Dialect::sptensor: return read_sptensor_header(preamble);
    case Dialect::sizes: return read_sizes_line(preamble);
    case Dialect::parti:
    case Dialect::extended:
      take_order_and_sizes(preamble, header, dialect == Dialect::extended);
      return header;
    default: return infer_frostt_header(preamble, settings);
  }
}

bool is_bare_column(Preamble& preamble) {
  return !preamble.banner() && !preamble.sptensor_line() && preamble.width(0) == 1 &&
         preamble.width(1) <= 1 && preamble.width(2) <= 1;
}

Index count_array_values(const Header& header) {
  __extension__ using Wide = unsigned __int128;
  Wide count = 1;
  for (const Index size : header.sizes) count = std::min(count, Wide{UINT64_MAX}) * size;
  if (header.symmetry == Symmetry::skew) {
    count = (count - header.sizes[0]) / 2;
  } else if (header.symmetry != Symmetry::general) {
    count = (count + header.sizes[0]) / 2;
  }
  if (count > largest_index) throw BadInput("the array has 2^63 values or more", header.count_line);
  return static_cast<Index>(count);
}

}  // namespace

std::size_t checked_order(Index order) {
  if (order == 0 || order > max_order) {
    throw BadInput(fmt::format("the order is {}, but must be from 1 to {}", order, max_order));
  }
  return order;
}

std::vector<Index> effective_sizes(const ReadOptions& options, std::size_t order,
                                   std::vector<Index> declared) {
  if (options.dims.empty()) return declared;
  if (options.dims.size() != order) {
    throw BadInput(fmt::format("--dims gives {}, but the tensor has order {}",
                               counted(options.dims.size(), "size", "sizes"), order));
  }
  return options.dims;
}

Header read_header(LineReader& lines, const ReadSettings& settings) {
  Preamble preamble(lines);
  Header header;
  if (settings.is_operand && is_bare_column(preamble)) {
    header.order = 1;
    header.has_indices = false;
  } else {
    const Dialect dialect =
        settings.dialect == Dialect::automatic ? recognize(preamble) : settings.dialect;
    header = read_dialect(dialect, preamble, settings);
    header.dialect = dialect;
    at_line(preamble.line_taken(), [&] { return checked_order(header.order); });
    header.sizes = effective_sizes(settings, header.order, header.sizes);
    check_symmetry(header);
    if (!header.has_indices) header.count = count_array_values(header);
  }
  if (settings.base) header.base = static_cast<Index>(*settings.base);
  const std::size_t entry_width = header.indices_a_line() + header.values_a_line();
  header.remarks = account_for_titles(preamble.titles(), preamble.peek(0), entry_width);
  header.first_entries = preamble.remaining_lines();
  return header;
}

}  // namespace spbench
