#include "data/mpi/splitters.hpp"

namespace spbench::mpi {

Index Splitters::sampling_step(Index own_count, const Processes& processes) {
  // Every process sorts all the samples, so many processes take fewer each.
  const Index samples = std::min<Index>(8192 * processes.parts(), Index{1} << 20);
  return processes.sum(own_count) / samples + 1;
}

Splitters::Splitters(const Buffer<Index>& samples, std::size_t width, const Processes& processes) {
  const Processes::Messages all =
      processes.exchange(Processes::Messages(processes.parts(), samples));
  std::vector<Key> keys;
  for (const Key message : all) {
    for (Index i = 0; i < message.size(); i += width) keys.push_back(message.subspan(i, width));
  }
  std::ranges::sort(keys, sorts_before);
  const Index count = keys.size();
  for (Index start = 0, part = 1; part < processes.parts() && count > 0; ++part) {
    // What a heavy key has left is dealt evenly to the processes that remain.
    const Index goal = start + (count - start) / (processes.parts() - part + 1);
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
