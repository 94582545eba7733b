#include "io/text_reader.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "io/bad_input.hpp"
#include "io/body_reader.hpp"
#include "io/matrix_market.hpp"
#include "io/numbers.hpp"

namespace spbench {
namespace {

std::vector<Index> largest_indices(const std::vector<EntryBlock>& blocks, std::size_t order,
                                   const Ranks& ranks) {
  std::vector<Index> largest(order, 0);
  for (const EntryBlock& block : blocks) {
    for (std::size_t mode = 0; mode < order; ++mode) {
      largest[mode] = std::max(largest[mode], block.stored(mode).max());
    }
  }
  for (Index& index : largest) index = ranks.max(index);
  return largest;
}

/// Two kinds of header line cannot be told from an entry, so they are read as one, with a warning.
void doubt_first_entry(const Header& header, const Body& body, const Ranks& ranks,
                       std::vector<Remark>& remarks) {
  const std::vector<Index> largest = largest_indices(body.blocks, header.order, ranks);
  if (body.listed_entries < 2 || !ranks.is_first()) return;
  const EntryBlock& block = body.blocks.front();
  const std::vector<Index> first = block.first_coordinates();
  double value = 0;
  block.values.read(0, {&value, 1});
  const Index line = header.first_entries.front().number;

  if (value == static_cast<double>(body.listed_entries - 1) && first == largest) {
    remarks.push_back({Remark::Kind::warning,
                       "this line is read as an entry, but it also fits the sizes and the count; "
                       "if it is those, pass --dialect sizes",
                       line});
  }
  bool counts_up = value == static_cast<double>(header.order);
  for (std::size_t mode = 0; mode < header.order; ++mode)
    counts_up = counts_up && first[mode] == mode;
  if (counts_up) {
    remarks.push_back({Remark::Kind::warning,
                       "this line is read as an entry, but it also fits the column numbers that "
                       "pandas writes; if it is those, save with header=False",
                       line});
  }
}

void rebase(std::vector<EntryBlock>& blocks, Index base) {
  for (EntryBlock& block : blocks) {
    for (PackedInts& mode : block.leading) mode.shift(-static_cast<std::int64_t>(base));
    for (PackedInts& mode : block.trailing) mode.shift(-static_cast<std::int64_t>(base));
  }
}

void keep_own_blocks(LoadedTensor& loaded, const Ranks& ranks) {
  std::vector<EntryBlock> all = std::exchange(loaded.tensor.blocks, {});
  for (Index i = ranks.part(); i < all.size(); i += ranks.parts()) {
    loaded.tensor.blocks.push_back(std::move(all[i]));
    loaded.block_numbers.push_back(i);
  }
}

}  // namespace

LoadedTensor read_text(PeekableSource& source, const ReadSettings& settings) {
  LineReader lines(source);
  Header header = read_header(lines, settings);
  if (settings.on_order) settings.on_order(header.order);
  // A value without indices is placed by all those before it, so every rank reads them all.
  const Ranks& ranks = header.has_indices ? *settings.ranks : Ranks::alone();
  Body body = read_body(lines, header, settings, ranks);
  if (header.count && *header.count != body.listed_entries) {
    throw BadInput(
        fmt::format("the {} header declares {}, but the file has {}", name_of(header.dialect),
                    counted(*header.count, "entry", "entries"), with_commas(body.listed_entries)),
        header.count_line);
  }

  LoadedTensor loaded{.tensor = {},
                      .dialect = header.dialect,
                      .shape_is_declared = !header.sizes.empty() || !header.has_indices,
                      .remarks = std::move(header.remarks),
                      .listed_entries = body.listed_entries};
  check_numbers(body.findings, loaded.remarks);
  if (header.has_indices) {
    if (settings.dialect == Dialect::automatic && header.dialect == Dialect::frostt) {
      doubt_first_entry(header, body, ranks, loaded.remarks);
    }
    loaded.block_numbers = std::move(body.block_numbers);
    rebase(body.blocks, settle_base(body.findings, header, loaded.remarks));
    if (header.sizes.empty()) {
      header.sizes = largest_indices(body.blocks, header.order, ranks);
      for (Index& size : header.sizes) ++size;
    }
  } else {
    if (header.sizes.empty()) header.sizes = {body.listed_entries};
    place_array_values(body.blocks, header);
  }
  loaded.tensor = {std::move(header.sizes), std::move(body.blocks), header.is_complex};
  if (!header.has_indices) keep_own_blocks(loaded, *settings.ranks);
  return loaded;
}

}  // namespace spbench
