#include "data/io/text/text_reader.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/choices.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "data/io/bad_input.hpp"
#include "data/io/dialects/both_triangles.hpp"
#include "data/io/text/array_values.hpp"
#include "data/io/text/body_reader.hpp"
#include "data/io/text/two_columns.hpp"

namespace spbench {
namespace {

std::vector<Index> largest_indices(const std::vector<EntryBlock>& blocks, std::size_t order,
                                   const Processes& processes) {
  std::vector<Index> largest(order, 0);
  for (const EntryBlock& block : blocks) {
    for (std::size_t mode = 0; mode < order; ++mode) {
      largest[mode] = std::max(largest[mode], block.stored(mode).max());
    }
  }
  for (Index& index : largest) index = processes.max(index);
  return largest;
}

/// Two kinds of header line cannot be told from an entry, so they are read as one, with a warning.
void doubt_first_entry(const Header& header, const Body& body, const Processes& processes,
                       std::vector<Remark>& remarks) {
  const std::vector<Index> largest = largest_indices(body.blocks, header.order, processes);
  if (body.listed_entries < 2 || !processes.is_first()) return;
  const EntryBlock& block = body.blocks.front();
  const std::vector<Index> first = block.first_coordinates();
  double value = 0;
  block.values.read(0, {&value, 1});
  const Index line = header.first_entries.front().number;

  if (value == static_cast<double>(body.listed_entries - 1) && first == largest) {
    remarks.push_back({Remark::Kind::warning,
                       "this line is read as an entry, but it could be a header with the sizes and "
                       "the number of entries; if it is a header, pass " +
                           option_text("dialect", "sizes"),
                       line});
  }
  bool counts_up = value == static_cast<double>(header.order);
  for (std::size_t mode = 0; mode < header.order; ++mode)
    counts_up = counts_up && first[mode] == mode;
  if (counts_up) {
    remarks.push_back({Remark::Kind::warning,
                       "this line is read as an entry, but it could be the column numbers that "
                       "pandas writes as a header; if so, save the file again with header=False",
                       line});
  }
}

void rebase(std::vector<EntryBlock>& blocks, Index base) {
  for (EntryBlock& block : blocks) {
    for (PackedInts& mode : block.leading) mode.shift(-static_cast<std::int64_t>(base));
    for (PackedInts& mode : block.trailing) mode.shift(-static_cast<std::int64_t>(base));
  }
}

std::vector<Index> infer_sizes(const Header& header, const Body& body, const Processes& processes) {
  std::vector<Index> sizes = largest_indices(body.blocks, header.order, processes);
  for (Index& size : sizes) ++size;
  if (header.is_square) sizes.assign(2, std::ranges::max(sizes));
  return sizes;
}

void check_count(const Header& header, const Body& body) {
  if (header.count && *header.count != body.listed_entries) {
    throw BadInput(
        fmt::format("the {} header declares {}, but the file has {}", name_of(header.dialect),
                    counted(*header.count, "entry", "entries"), with_commas(body.listed_entries)),
        header.count_line);
  }
  if (body.listed_entries == 0 && header.sizes.empty())
    throw BadInput("the file is empty: it has no entries and no shape");
}

void place_by_indices(Header& header, Body& body, const ReadSettings& settings,
                      LoadedTensor& loaded) {
  const Processes& processes = *settings.processes;
  if (settings.dialect == Dialect::automatic && header.dialect == Dialect::frostt)
    doubt_first_entry(header, body, processes, loaded.remarks);
  rebase(body.blocks, settle_base(body.findings, header, loaded.remarks));
  if (header.sizes.empty()) header.sizes = infer_sizes(header, body, processes);
  loaded.tensor = {std::move(header.sizes), std::move(body.blocks), header.is_complex};
  loaded.block_numbers = std::move(body.block_numbers);
  if (header.symmetry_line != 0 && settings.keeps_entries &&
      body.findings.has(Finding::lower_triangle) && body.findings.has(Finding::upper_triangle)) {
    count_pairs_once(loaded, header.symmetry_line, processes);
  }
}

}  // namespace

LoadedTensor read_text(PeekableSource& source, const ReadSettings& settings) {
  LineReader lines(source);
  Header header = read_header(lines, settings);
  if (settings.on_order && !header.may_be_edges) settings.on_order(header.order);
  // A value without indices is placed by all those before it, so every process reads them all.
  const Processes& processes = header.has_indices ? *settings.processes : Processes::alone();
  Body body = read_body(lines, header, settings, processes);
  check_count(header, body);
  if (header.may_be_edges) {
    settle_two_columns(header, body, settings);
    if (settings.on_order) settings.on_order(header.order);
  }

  LoadedTensor loaded{.tensor = {},
                      .dialect = header.dialect,
                      .shape_is_declared = !header.sizes.empty() || !header.has_indices,
                      .remarks = std::move(header.remarks),
                      .listed_entries = body.listed_entries};
  check_numbers(body.findings, loaded.remarks);
  if (header.has_indices) {
    place_by_indices(header, body, settings, loaded);
  } else {
    if (header.sizes.empty()) header.sizes = {body.listed_entries};
    place_array_values(body.blocks, header);
    loaded.tensor = {std::move(header.sizes), std::move(body.blocks), header.is_complex};
    keep_own_blocks(loaded, *settings.processes);
  }
  if (header.dialect == Dialect::edges && settings.dialect == Dialect::automatic) {
    loaded.remarks.push_back(
        {Remark::Kind::note,
         fmt::format("read as an edge list, which gives a {} matrix; the edges are not mirrored",
                     shape_text(loaded.tensor.sizes))});
  }
  return loaded;
}

}  // namespace spbench
