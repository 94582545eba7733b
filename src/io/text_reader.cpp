#include "io/text_reader.hpp"

#include <fmt/format.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <thread>

#include "core/choices.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "io/bad_input.hpp"
#include "io/entry_parser.hpp"
#include "io/matrix_market.hpp"
#include "io/numbers.hpp"

namespace spbench {
namespace {

struct Outcome {
  ParsedChunk chunk;
  std::exception_ptr failure;
};

/// Inflating is the critical path, and would stand still while a sleeper wakes, so waiting starts
/// awake.
std::unique_lock<std::mutex> take_turn(std::mutex& mutex) {
  constexpr double patience_ms = 2;
  for (const Stopwatch waited; waited.elapsed_ms() < patience_ms; std::this_thread::yield()) {
    if (std::unique_lock lock(mutex, std::try_to_lock); lock) return lock;
  }
  return std::unique_lock(mutex);
}

/// One entry, at the largest index of each mode, shows the shape as well as all do.
void keep_far_corner(EntryBlock& block) {
  if (block.size() == 0) return;
  Entries corner(block.order());
  corner.resize(1);
  for (std::size_t mode = 0; mode < block.order(); ++mode)
    corner.coordinates[mode][0] = block.stored(mode).max();
  corner.values[0] = 1;
  block = tensor_block(corner);
}

/// The outcome of each chunk in file order, up to the first failure at least.
std::deque<Outcome> parse_chunks(LineReader& lines, const Header& header,
                                 const ReadSettings& settings) {
  std::deque<Outcome> outcomes(1);
  outcomes.front().chunk = EntryParser(header).parse_lines(header.first_entries);
  outcomes.front().chunk.lines = lines.lines_read();

  std::mutex source_mutex;
  std::atomic<bool> stopped{false};
  parallel_for(static_cast<Index>(worker_count()), [&](Index /*worker*/) {
    EntryParser parser(header);
    Chunk chunk;
    while (!stopped) {
      std::unique_lock lock = take_turn(source_mutex);
      if (stopped) break;
      Outcome& outcome = outcomes.emplace_back();
      try {
        if (!lines.claim(chunk, settings.chunk_bytes)) break;
        lock.unlock();
        lines.fetch(chunk);
        outcome.chunk = parser.parse(chunk);
        if (!settings.keeps_entries && header.has_indices) keep_far_corner(outcome.chunk.block);
      } catch (...) {
        outcome.failure = std::current_exception();
        stopped = true;
      }
    }
  });
  return outcomes;
}

struct Body {
  std::vector<EntryBlock> blocks;
  Index listed_entries = 0;
  Findings findings;
};

Body join(std::deque<Outcome>&& outcomes) {
  Body body;
  Index lines_before = 0;
  for (auto& [chunk, failure] : outcomes) {
    try {
      if (failure) std::rethrow_exception(failure);
    } catch (const BadInput& fault) {
      throw BadInput(fault.what(), fault.line() == 0 ? 0 : lines_before + fault.line());
    }
    body.findings.append(chunk.findings, lines_before);
    body.listed_entries += chunk.listed_entries;
    lines_before += chunk.lines;
    if (chunk.block.size() > 0) body.blocks.push_back(std::move(chunk.block));
  }
  return body;
}

std::vector<Index> largest_indices(const std::vector<EntryBlock>& blocks, std::size_t order) {
  std::vector<Index> largest(order, 0);
  for (const EntryBlock& block : blocks) {
    for (std::size_t mode = 0; mode < order; ++mode) {
      largest[mode] = std::max(largest[mode], block.stored(mode).max());
    }
  }
  return largest;
}

/// Two kinds of header line cannot be told from an entry, so they are read as one, with a warning.
void doubt_first_entry(const Header& header, const Body& body, std::vector<Remark>& remarks) {
  if (body.listed_entries < 2) return;
  const EntryBlock& block = body.blocks.front();
  const std::vector<Index> first = block.first_coordinates();
  double value = 0;
  block.values.read(0, {&value, 1});
  const Index line = header.first_entries.front().number;

  if (value == static_cast<double>(body.listed_entries - 1) &&
      first == largest_indices(body.blocks, header.order)) {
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

}  // namespace

LoadedTensor read_text(PeekableSource& source, const ReadSettings& settings) {
  LineReader lines(source);
  Header header = read_header(lines, settings);
  if (settings.on_order) settings.on_order(header.order);
  Body body = join(parse_chunks(lines, header, settings));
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
      doubt_first_entry(header, body, loaded.remarks);
    }
    rebase(body.blocks, settle_base(body.findings, header, loaded.remarks));
    if (header.sizes.empty()) {
      header.sizes = largest_indices(body.blocks, header.order);
      for (Index& size : header.sizes) ++size;
    }
  } else {
    if (header.sizes.empty()) header.sizes = {body.listed_entries};
    place_array_values(body.blocks, header);
  }
  loaded.tensor = {std::move(header.sizes), std::move(body.blocks), header.is_complex};
  return loaded;
}

}  // namespace spbench
