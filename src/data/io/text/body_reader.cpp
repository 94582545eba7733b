#include "data/io/text/body_reader.hpp"

#include <atomic>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "base/stopwatch.hpp"
#include "base/system/parallel.hpp"
#include "data/io/bad_input.hpp"

namespace spbench {
namespace {

/// Inflating is the critical path, and would stand still while a sleeper wakes, so waiting starts
/// awake. Behind a slow source, which the thread's last wait shows, that would only burn a core.
std::unique_lock<std::mutex> take_turn(std::mutex& mutex, double& last_wait_ms) {
  constexpr double patience_ms = 0.5;
  const Stopwatch waited;
  std::unique_lock lock(mutex, std::defer_lock);
  while (last_wait_ms < patience_ms && waited.elapsed_ms() < patience_ms && !lock.try_lock())
    std::this_thread::yield();
  if (!lock) lock.lock();
  last_wait_ms = waited.elapsed_ms();
  return lock;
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

class BodyReader {
 public:
  BodyReader(LineReader& lines, const Header& header, const ReadSettings& settings,
             const Processes& processes)
      : lines_(lines),
        header_(header),
        settings_(settings),
        processes_(processes),
        deals_stream_(!lines.keep_share(processes.part(), processes.parts()) &&
                      processes.parts() > 1) {}

  Body read() && {
    ParsedChunk top = EntryParser(header_).parse_lines(header_.first_entries);
    outcomes_.push_back({processes_.is_first() ? std::move(top) : ParsedChunk()});
    outcomes_.front().chunk.lines = lines_.lines_read();
    parallel_for(static_cast<Index>(worker_count()), [&](Index /*worker*/) { parse_chunks(); });
    // The other processes may be waiting for more of the stream.
    if (deals_stream_ && stopped_) {
      for (const Outcome& outcome : outcomes_) {
        if (outcome.failure) std::rethrow_exception(outcome.failure);
      }
    }
    Body body;
    agree_on_fault(join(find_gap(), body));
    body.listed_entries = processes_.sum(body.listed_entries);
    for (const Findings& other : processes_.gather(body.findings)) body.findings.merge(other, 0);
    return body;
  }

 private:
  struct Outcome {
    ParsedChunk chunk;
    std::optional<BadInput> fault{};  ///< In its lines.
    std::exception_ptr failure{};     ///< Of the source or the machine.
  };

  /// What earlier processes have between the top of the file and this one's chunks.
  struct Gap {
    Index lines = 0;
    Index chunks = 0;
  };

  void parse_chunks() {
    EntryParser parser(header_);
    Chunk chunk;
    double last_wait_ms = 0;
    while (!stopped_) {
      std::unique_lock lock = take_turn(source_mutex_, last_wait_ms);
      if (stopped_) break;
      const bool is_own = !deals_stream_ || (!has_fault_ && outcomes_.size() % processes_.parts() ==
                                                                processes_.part());
      Outcome& outcome = outcomes_.emplace_back();
      try {
        if (!lines_.claim(chunk, settings_.chunk_bytes)) break;
        lock.unlock();
        lines_.fetch(chunk);
        if (is_own) {
          parse(parser, chunk, outcome);
        } else {
          outcome.chunk.lines = static_cast<Index>(std::ranges::count(chunk.text(), '\n'));
        }
      } catch (...) {
        outcome.failure = std::current_exception();
        stopped_ = true;
      }
    }
  }

  void parse(EntryParser& parser, const Chunk& chunk, Outcome& outcome) {
    try {
      outcome.chunk = parser.parse(chunk);
      if (!settings_.keeps_entries && header_.has_indices) keep_far_corner(outcome.chunk.block);
    } catch (const BadInput& fault) {
      outcome.fault = fault;
      // Processes that share a stream must all read it to its end.
      (deals_stream_ ? has_fault_ : stopped_) = true;
    }
  }

  Gap find_gap() const {
    if (deals_stream_) return {};
    Gap own{0, outcomes_.size()};
    for (const Outcome& outcome : outcomes_) own.lines += outcome.chunk.lines;
    own.lines -= lines_.lines_read();
    const std::vector<Gap> all = processes_.gather(own);
    Gap gap;
    for (const Gap& earlier : std::span(all).first(processes_.part()))
      gap = {gap.lines + earlier.lines, gap.chunks + earlier.chunks};
    return gap;
  }

  /// Stops at this process's first fault, and returns it.
  std::optional<BadInput> join(Gap gap, Body& body) {
    Index lines_before = gap.lines;
    Index place = gap.chunks;
    for (auto& [chunk, fault, failure] : outcomes_) {
      if (fault)
        return BadInput(fault->what(), fault->line() == 0 ? 0 : lines_before + fault->line());
      if (failure) std::rethrow_exception(failure);
      body.findings.merge(chunk.findings, lines_before);
      body.listed_entries += chunk.listed_entries;
      lines_before += chunk.lines;
      ++place;
      if (chunk.block.size() == 0) continue;
      body.blocks.push_back(std::move(chunk.block));
      body.block_numbers.push_back(place);
    }
    return std::nullopt;
  }

  void agree_on_fault(const std::optional<BadInput>& own) const {
    const std::vector<Index> lines = processes_.gather(own ? own->line() : nowhere);
    // A range's line numbers hold only if no earlier process has stopped short.
    const auto first =
        deals_stream_ ? std::ranges::min_element(lines)
                      : std::ranges::find_if(lines, [](Index line) { return line != nowhere; });
    if (first == lines.end() || *first == nowhere) return;
    const std::vector<std::string> causes = processes_.gather_texts(own ? own->what() : "");
    throw BadInput(causes[static_cast<std::size_t>(first - lines.begin())], *first);
  }

  LineReader& lines_;
  const Header& header_;
  const ReadSettings& settings_;
  const Processes& processes_;
  bool deals_stream_;
  std::deque<Outcome> outcomes_;  ///< In file order.
  std::mutex source_mutex_;
  std::atomic<bool> stopped_{false};
  std::atomic<bool> has_fault_{false};
};

}  // namespace

Body read_body(LineReader& lines, const Header& header, const ReadSettings& settings,
               const Processes& processes) {
  return BodyReader(lines, header, settings, processes).read();
}

}  // namespace spbench
