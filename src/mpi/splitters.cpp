#include "mpi/splitters.hpp"

namespace spbench::mpi {

Index Splitters::sampling_step(Index own_count, const Ranks& ranks) {
  // Every rank sorts all the samples, so many ranks take fewer each.
  const Index samples = std::min<Index>(8192 * ranks.parts(), Index{1} << 20);
  return ranks.sum(own_count) / samples + 1;
}

Splitters::Splitters(const Buffer<Index>& samples, std::size_t width, const Ranks& ranks) {
  const Ranks::Messages all = ranks.exchange(Ranks::Messages(ranks.parts(), samples));
  std::vector<Key> keys;
  for (const Key message : all) {
    for (Index i = 0; i < message.size(); i += width) keys.push_back(message.subspan(i, width));
  }
  std::ranges::sort(keys, sorts_before);
  const Index count = keys.size();
  for (Index start = 0, part = 1; part < ranks.parts() && count > 0; ++part) {
    // What a heavy key has left is dealt evenly to the ranks that remain.
    const Index goal = start + (count - start) / (ranks.parts() - part + 1);
    const Index low =
        first_where({start, goal}, [&](Index i) { return !sorts_before(keys[i], keys[goal]); });
    const Index high =
        first_where({goal, count}, [&](Index i) { return sorts_before(keys[goal], keys[i]); });
    start = low > start && (goal - low <= high - goal || high == count) ? low : high;
    if (start == count) break;
    firsts_.emplace_back(keys[start].begin(), keys[start].end());
  }
}

}  // namespace spbench::mpi
