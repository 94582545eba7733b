#include "data/io/text/header.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/dialects/registry.hpp"
#include "data/io/text/array_values.hpp"
#include "data/io/text/numbers.hpp"
#include "data/io/text/titles.hpp"

namespace spbench {
namespace {

bool is_bare_column(Preamble& preamble) {
  return !preamble.banner() && !preamble.sptensor_line() && preamble.width(0) == 1 &&
         preamble.width(1) <= 1 && preamble.width(2) <= 1;
}

/// A table of events is the likeliest file to have a date, and it would trip later checks
/// obscurely.
void refuse_dates(const Row* first_entry) {
  if (first_entry == nullptr) return;
  for (const std::string& cell : first_entry->cells) {
    if (looks_like_date(cell)) at_line(first_entry->line.number, [&] { parse_value(cell); });
  }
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
    throw BadInput(fmt::format("{} gives {}, but the tensor has order {}", option_name("dims"),
                               counted(options.dims.size(), "size", "sizes"), order));
  }
  return options.dims;
}

void take_sizes(Preamble& preamble, Index order, Header& header) {
  header.order = at_line(preamble.line_taken(), [&] { return checked_order(order); });
  header.sizes = preamble.take_numbers("the sizes", header.order);
}

Header read_header(LineReader& lines, const ReadSettings& settings) {
  Preamble preamble(lines);
  refuse_dates(preamble.peek(0));
  Header header;
  if (settings.is_operand && is_bare_column(preamble)) {
    header.order = 1;
    header.has_indices = false;
  } else {
    const DialectReader& reader = find_reader(preamble, settings);
    header = reader.read_header(preamble, settings);
    header.dialect = reader.id;
    at_line(preamble.line_taken(), [&] { return checked_order(header.order); });
    header.sizes = effective_sizes(settings, header.order, header.sizes);
    if (!header.sizes.empty()) require_square(header.symmetry, header.sizes, header.count_line);
    if (!header.has_indices) header.count = count_array_values(header);
  }
  if (settings.base) header.base = static_cast<Index>(*settings.base);
  const std::size_t entry_width = header.value_is_optional
                                      ? preamble.width(0)
                                      : header.indices_a_line() + header.values_a_line();
  const std::vector<Remark> on_titles =
      account_for_titles(preamble.titles(), preamble.peek(0), entry_width);
  header.remarks.insert(header.remarks.begin(), on_titles.begin(), on_titles.end());
  header.first_entries = preamble.remaining_lines();
  if (header.respell != nullptr) {
    for (Line& line : header.first_entries) header.respell(std::exchange(line.text, {}), line.text);
  }
  return header;
}

}  // namespace spbench
