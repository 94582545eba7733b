// METIS's graphs. After the header `vertices edges [fmt [ncon]]`, line i lists the neighbours of
// vertex i. The three digits of fmt say whether there are vertex sizes, vertex weights and edge
// weights.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "data/io/bytes/file_names.hpp"
#include "data/io/dialects/registry.hpp"
#include "data/io/text/fast_lines.hpp"
#include "data/io/text/fields.hpp"
#include "data/io/text/numbers.hpp"
#include "data/io/text/placed_lines.hpp"

namespace spbench::dialects {
namespace {

/// A hub of a web graph has millions of neighbours on its one line.
constexpr std::size_t longest_vertex_line = std::size_t{1} << 28;

struct MetisHeader {
  Index line = 0;
  Index vertices = 0;
  Index edges = 0;
  Index vertex_fields = 0;  ///< The size and the weights that come before the neighbours.
  bool has_edge_weights = false;
};

/// Empty unless the first line that is no comment fits a header.
std::optional<MetisHeader> read_metis_header(LineReader& lines) {
  Fields fields;
  std::optional<Line> line;
  while (fields.empty()) {
    line = lines.next_line();
    if (!line) return std::nullopt;
    at_line(line->number, [&] { split_fields(line->text, fields); });
  }
  std::vector<Index> numbers;
  for (const std::string_view cell : fields.cells) {
    const auto number = try_integer(cell);
    if (!number || *number < 0) return std::nullopt;
    numbers.push_back(static_cast<Index>(*number));
  }
  if (numbers.size() < 2 || numbers.size() > 4) return std::nullopt;
  numbers.resize(4, 0);
  const Index flags = numbers[2];
  if (flags > 111 || flags / 10 % 10 > 1 || flags % 10 > 1) return std::nullopt;
  const Index vertex_weights = flags / 10 % 10 == 1 ? std::max<Index>(numbers[3], 1) : 0;
  return MetisHeader{line->number, numbers[0], numbers[1], flags / 100 + vertex_weights,
                     flags % 10 == 1};
}

bool is_named_graph_with_header(std::string_view head, const ReadSettings& settings) {
  const std::string extension = content_extension(settings.path);
  if (extension != ".graph" && extension != ".mgraph") return false;
  MemorySource bytes(head);
  PeekableSource source(bytes);
  LineReader lines(source);
  return read_metis_header(lines).has_value();
}

struct MetisPiece {
  EntryBlock block;
  /// Each edge adds its hash from one end and subtracts it from the other, so the whole graph's is
  /// 0.
  Index imbalance = 0;
};

class MetisParser {
 public:
  MetisParser(const MetisHeader& header, Index base, const std::vector<Index>& sizes)
      : header_(header), base_(base), sizes_(sizes) {}

  MetisPiece parse(const PlacedLines& lines) && {
    lines.for_each([&](std::string_view line, Index vertex, Index /*number*/) {
      if (line.size() > longest_vertex_line) throw BadInput("the line is longer than 256 MiB");
      if (!parse_fast_list(line, numbers_)) parse_slowly(line);
      if (numbers_.empty() && (header_.vertex_fields == 0 || vertex >= header_.vertices)) return;
      check_field_count(vertex);
      add_row(vertex);
    });
    piece_.block = tensor_block(entries_);
    return std::move(piece_);
  }

 private:
  /// METIS's weights are whole numbers too.
  void parse_slowly(std::string_view line) {
    numbers_.clear();
    for (auto word = take_word(line); !word.empty(); word = take_word(line))
      numbers_.push_back(parse_whole(word, "neighbour or weight"));
  }

  void check_field_count(Index vertex) const {
    if (vertex >= header_.vertices) {
      throw BadInput(fmt::format(
          "the METIS header declares {}, and this line is one too many; a blank line counts as a "
          "vertex without neighbours",
          counted(header_.vertices, "vertex", "vertices")));
    }
    if (numbers_.size() < header_.vertex_fields)
      throw BadInput("the line lacks a vertex weight that the METIS header declares");
    if (header_.has_edge_weights && (numbers_.size() - header_.vertex_fields) % 2 != 0)
      throw BadInput(fmt::format("the neighbour {} lacks its weight", numbers_.back()));
  }

  void add_row(Index vertex) {
    neighbours_.clear();
    const bool has_weights = header_.has_edge_weights;
    for (Index i = header_.vertex_fields; i < numbers_.size(); i += has_weights ? 2 : 1)
      neighbours_.emplace_back(checked_neighbour(numbers_[i], vertex),
                               has_weights ? numbers_[i + 1] : 1);
    // Sorted rows are CSR already, which spares the sort of the whole matrix and its memory.
    if (!std::ranges::is_sorted(neighbours_)) std::ranges::sort(neighbours_);
    Index entry = entries_.size();
    entries_.resize(entry + neighbours_.size());
    for (const auto& [id, weight] : neighbours_) {
      entries_.coordinates[0][entry] = vertex;
      entries_.coordinates[1][entry] = id;
      entries_.values[entry] = static_cast<double>(weight);
      if (may_be_long_integer(entries_.values[entry]))
        entries_.set_integer(entry, static_cast<std::int64_t>(weight));
      const Index hash = scramble(scramble(std::min(vertex, id)) + std::max(vertex, id));
      if (vertex != id) piece_.imbalance += vertex < id ? hash : -hash;
      ++entry;
    }
  }

  Index checked_neighbour(Index id, Index vertex) const {
    if (id >= base_ && id - base_ < sizes_[1] && vertex < sizes_[0]) return id - base_;
    throw BadInput(fmt::format("the neighbour {}, counted from {}, is outside the shape {}", id,
                               base_, shape_text(sizes_)));
  }

  const MetisHeader& header_;
  Index base_;
  const std::vector<Index>& sizes_;
  Buffer<Index> numbers_;
  std::vector<std::pair<Index, Index>> neighbours_;  ///< Each with its weight.
  Entries entries_{2};
  MetisPiece piece_;
};

LoadedTensor read_graph(PeekableSource& source, const ReadSettings& settings) {
  LineReader lines(source, longest_vertex_line);
  const std::optional<MetisHeader> header = read_metis_header(lines);
  if (!header)
    throw BadInput("expected METIS's header, `vertices edges [fmt [ncon]]`", lines.lines_read());
  if (settings.on_order) settings.on_order(2);
  LoadedTensor loaded{.tensor = {}, .shape_is_declared = true, .remarks = {}};
  RawTensor& graph = loaded.tensor;
  graph.sizes = effective_sizes(settings, 2, {header->vertices, header->vertices});
  const auto base = static_cast<Index>(settings.base.value_or(1));
  Index imbalance = 0;
  // Editors drop blank lines at the end, so the count of edges is what shows a cut file.
  parse_placed_lines<MetisPiece>(
      lines, settings.chunk_bytes,
      [&](const PlacedLines& own) { return MetisParser(*header, base, graph.sizes).parse(own); },
      [&](MetisPiece& piece) {
        if (piece.block.size() > 0) graph.blocks.push_back(std::move(piece.block));
        imbalance += piece.imbalance;
      });
  if (graph.entry_count() != 2 * header->edges) {
    throw BadInput(
        fmt::format("the METIS header declares {}, each to be listed from both ends, but "
                    "the file lists {}",
                    counted(header->edges, "edge", "edges"),
                    counted(graph.entry_count(), "neighbour", "neighbours")),
        header->line);
  }
  if (imbalance != 0) {
    throw BadInput(
        "an edge of this METIS graph is listed from only one of its ends; look for a missing line "
        "or an extra blank one",
        header->line);
  }
  keep_own_blocks(loaded, *settings.processes);
  return loaded;
}

LoadedTensor read_metis(PeekableSource& source, const ReadSettings& settings) try {
  return read_graph(source, settings);
} catch (const BadInput& fault) {
  if (settings.dialect != Dialect::automatic || fault.line() == 0) throw;
  throw BadInput(
      fmt::format("{} (its name makes it a METIS graph; if it is not one, pass {} or {})",
                  fault.what(), option_text("dialect", "edges"), option_text("dialect", "frostt")),
      fault.line());
}

}  // namespace

DialectReader metis() {
  return {.id = Dialect::metis,
          .name = "metis",
          .extensions = {".graph", ".mgraph"},
          .matches_head = is_named_graph_with_header,
          .read_file = read_metis};
}

}  // namespace spbench::dialects
