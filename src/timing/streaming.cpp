#include "timing/streaming.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "base/modern_cpu.hpp"
#include "base/stopwatch.hpp"
#include "kernel/target.hpp"
#include "results/statistics.hpp"
#include "system/on_threads.hpp"

namespace spbench {
namespace {

using Words = kernel::Vector<Index, 4>;

// Long steps read best. Short ones overlap the reads with the writes, where those are many.
constexpr Index long_step_bytes = 4096;
constexpr Index short_step_bytes = 512;

constexpr double longest_cached_pass_ms = 10;

/// One way to make a pass. Which is fastest depends on the CPU and on the sizes.
struct PassStyle {
  bool streams;  ///< Its stores go past the caches.
  Index bytes_a_step;
};

/// Goes through some whole cache lines, a few at each step.
struct LineCursor {
  std::byte* next;
  std::byte* end;
  Index bytes_a_step;

  std::byte* step_end() const {
    return next + std::min(bytes_a_step, static_cast<Index>(end - next));
  }
};

void read_step(LineCursor& cursor, Words& low, Words& high) {
  std::byte* line = cursor.next;
  for (cursor.next = cursor.step_end(); line < cursor.next; line += cache_line_bytes) {
    Words first;
    Words second;
    std::memcpy(&first, line, sizeof first);
    std::memcpy(&second, line + sizeof first, sizeof second);
    low ^= first;
    high ^= second;
  }
}

void write_step(LineCursor& cursor, bool streams) {
  std::byte* line = cursor.next;
  cursor.next = cursor.step_end();
  const Words words{1, 2, 3, 4};
  if (streams) {
    constexpr Index width = kernel::lanes<Index> * sizeof(Index);
    for (; line < cursor.next; line += width) kernel::stream(line, kernel::Vector<Index>{1});
  } else {
    for (; line < cursor.next; line += cache_line_bytes) {
      std::memcpy(line, &words, sizeof words);
      std::memcpy(line + sizeof words, &words, sizeof words);
    }
  }
}

/// One thread's share of a Traffic. The arrays advance side by side, as in a kernel.
class StreamingShare {
 public:
  StreamingShare(const Traffic& traffic, Index part, Index parts, Index bytes_a_step)
      : steps_(divide_up(traffic.bytes() / parts + 1, bytes_a_step)) {
    add_cursors(traffic.read, part, parts);
    reads_ = cursors_.size();
    add_cursors(traffic.written, part, parts);
    if (cursors_.size() > most_arrays) throw std::logic_error("a format has too many arrays");
  }

  void run(bool streams) const {
    // On the stack, so that no two threads write to one cache line.
    std::array<LineCursor, most_arrays> storage;
    const std::span cursors(storage.data(), cursors_.size());
    std::ranges::copy(cursors_, cursors.begin());
    // Volatile, which keeps the reads from being optimised away.
    [[maybe_unused]] const volatile Index digest = at_full_speed([&] {
      Words low{};
      Words high{};
      for (Index step = 0; step < steps_; ++step) {
        for (LineCursor& cursor : cursors.first(reads_)) read_step(cursor, low, high);
        for (LineCursor& cursor : cursors.subspan(reads_)) write_step(cursor, streams);
      }
      low ^= high;
      return low[0] ^ low[1] ^ low[2] ^ low[3];
    });
    if (streams) kernel::finish_streaming();
  }

 private:
  static constexpr Index most_arrays = 4 * max_order;

  /// Arrays start on a cache line. The last line of each is left out if it is not whole.
  void add_cursors(std::span<const std::span<const std::byte>> arrays, Index part, Index parts) {
    for (const auto array : arrays) {
      const Range lines = share(array.size() / cache_line_bytes, part, parts);
      if (lines.size() == 0) continue;
      auto* first = const_cast<std::byte*>(array.data());
      cursors_.push_back({first + lines.begin * cache_line_bytes,
                          first + lines.end * cache_line_bytes,
                          divide_up(lines.size(), steps_) * cache_line_bytes});
    }
  }

  Index steps_;
  std::vector<LineCursor> cursors_;
  std::size_t reads_ = 0;  ///< The first cursors read, and the others write.
};

}  // namespace

Index Traffic::bytes() const {
  Index total = 0;
  for (const auto array : written) total += array.size();
  for (const auto array : read) total += array.size();
  return total;
}

SamplingOptions limit_sampling(SamplingOptions sampling) {
  sampling.min_seconds /= 8;
  if (sampling.samples)
    sampling.samples = std::min(*sampling.samples, 2 * fewest_samples_for_interval);
  return sampling;
}

double measure_streaming_limit(const Traffic& traffic, int threads, SamplingOptions sampling,
                               const Evict& evict) {
  const auto parts = static_cast<Index>(threads);
  const auto sample = [&](PassStyle style, const SamplingOptions& options) {
    std::vector<StreamingShare> shares;
    for (Index part = 0; part < parts; ++part)
      shares.emplace_back(traffic, part, parts, style.bytes_a_step);
    const auto time_calls = [&](Index calls) {
      const Stopwatch time;
      for (Index i = 0; i < calls; ++i) {
        on_threads(threads, [&](int part) { shares[static_cast<Index>(part)].run(style.streams); });
      }
      return time.elapsed_ms();
    };
    return take_samples(time_calls, options, evict).ms;
  };
  std::vector<PassStyle> styles{{false, long_step_bytes}, {true, long_step_bytes}};
  if (4 * Traffic{{}, traffic.written}.bytes() > traffic.bytes())
    styles.insert(styles.end(), {{false, short_step_bytes}, {true, short_step_bytes}});

  // A short trial finds the fastest style, and only that one is sampled in full. A pass that is
  // as long as this has far outgrown the caches, so one of each style is enough.
  SamplingOptions full = limit_sampling(sampling);
  const SamplingOptions once{.samples = 1, .warmup_calls = 0};
  std::vector<double> trial_ms = sample(styles.front(), once);
  const bool is_long = trial_ms.front() > longest_cached_pass_ms;
  if (!is_long) trial_ms.clear();
  const SamplingOptions trial = is_long ? once : SamplingOptions{.samples = 3};
  while (trial_ms.size() < styles.size())
    trial_ms.push_back(summarize(sample(styles[trial_ms.size()], trial)).median);
  const auto fastest = static_cast<Index>(std::ranges::min_element(trial_ms) - trial_ms.begin());
  if (is_long) full.warmup_calls = 0;
  return summarize(sample(styles[fastest], full)).median;
}

CacheEvictor::CacheEvictor(const Problem& problem) : threads_(problem.threads) {
  const Index bytes = 4 * std::max(problem.cache(2) + problem.cache(3), Index{16} << 20);
  memory::require(static_cast<double>(bytes), "with the buffer for --cold, the case");
  filler_.assign(bytes, std::byte{1});
}

// Each thread reads all of it, since they may not share a last-level cache.
double CacheEvictor::evict() const {
  const Stopwatch time;
  const Traffic whole{{filler_}, {}};
  on_threads(threads_,
             [&](int /*part*/) { StreamingShare(whole, 0, 1, long_step_bytes).run(false); });
  return time.elapsed_ms();
}

}  // namespace spbench
