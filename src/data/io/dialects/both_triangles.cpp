#include "data/io/dialects/both_triangles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>

#include "base/hash.hpp"
#include "base/system/parallel.hpp"
#include "base/text.hpp"
#include "data/io/bad_input.hpp"
#include "data/tensor/sort.hpp"

namespace spbench {
namespace {

constexpr std::array<std::size_t, 2> both_modes{0, 1};

/// An entry off the diagonal, described by whichever of it and its image is in the lower triangle.
struct Listing {
  Index row;
  Index column;
  double value;
  double extra;
  Index place : 63;  ///< Among the mirrored entries of the process that read it.
  Index was_upper : 1;
};

using ListingWords = std::array<Index, sizeof(Listing) / sizeof(Index)>;

/// Visits the entries of a block that its file lists off the diagonal. Places count from `before`.
template <class Body>
void for_each_listing(const EntryBlock& block, Index before, Body body) {
  Entries entries;
  block.unpack(both_modes, entries);
  const Buffer<Index>& rows = entries.coordinates[0];
  const Buffer<Index>& columns = entries.coordinates[1];
  for (Index i = 0; i < entries.size(); ++i) {
    if (rows[i] == columns[i]) continue;
    const bool is_upper = rows[i] < columns[i];
    const Index lower = is_upper ? i + 1 : i;
    body(Listing{rows[lower], columns[lower], entries.values[lower], entries.extra(lower),
                 (before + i) & INT64_MAX, is_upper});
    ++i;
  }
}

/// The place of each block's first entry.
std::vector<Index> block_starts(const RawTensor& tensor) {
  std::vector<Index> starts{0};
  for (const EntryBlock& block : tensor.blocks) starts.push_back(starts.back() + block.size());
  return starts;
}

/// Marks the entries that are listed in the upper triangle. Returns whether they are exactly those
/// of the lower one, which is the usual case and which a sum of hashes shows without a sort.
bool mark_whole_upper_triangle(const RawTensor& tensor, const Processes& processes,
                               Buffer<char>& is_marked) {
  const std::vector<Index> starts = block_starts(tensor);
  std::atomic<Index> imbalance{0};
  parallel_for(tensor.blocks.size(), [&](Index number) {
    Index own = 0;
    for_each_listing(tensor.blocks[number], starts[number], [&](const Listing& one) {
      Index hash = scramble(scramble(one.row) + one.column);
      for (const double part : {one.value, one.extra})
        hash = scramble(hash + std::bit_cast<Index>(part + 0.0));
      own += one.was_upper != 0 ? hash : -hash;
      is_marked[one.place] = one.was_upper != 0 ? 1 : 0;
    });
    imbalance += own;
  });
  return processes.sum(imbalance.load()) == 0;
}

/// The two entries of a pair may have been read by different processes, so each pair gets an owner.
Processes::Messages list_for_owners(const RawTensor& tensor, const Processes& processes) {
  Processes::Messages messages(processes.parts());
  if (processes.parts() == 1) messages[0].reserve(tensor.entry_count() / 2 * ListingWords().size());
  const std::vector<Index> starts = block_starts(tensor);
  for (Index number = 0; number < tensor.blocks.size(); ++number) {
    for_each_listing(tensor.blocks[number], starts[number], [&](const Listing& one) {
      const auto words = std::bit_cast<ListingWords>(one);
      Buffer<Index>& message = messages[scramble(one.row) % processes.parts()];
      message.insert(message.end(), words.begin(), words.end());
    });
  }
  return messages;
}

/// Finds the pairs among the listings that this process owns.
class PairFinder {
 public:
  PairFinder(Processes::Messages received, Index line)
      : received_(std::move(received)), line_(line) {
    for (const Buffer<Index>& message : received_)
      starts_.push_back(starts_.back() + message.size() / ListingWords().size());
    is_repeat_.assign(starts_.back(), 0);
  }

  /// For each process, the places of its entries that repeat one in the lower triangle.
  Processes::Messages find_repeats(const std::vector<Index>& sizes) {
    const auto read = [&](Range range, Entries& entries) {
      for (Index i = 0; i < range.size(); ++i) {
        const Listing one = listing(range.begin + i);
        entries.coordinates[0][i] = one.row;
        entries.coordinates[1][i] = one.column;
        entries.values[i] = static_cast<double>(range.begin + i);
      }
    };
    sort_entries(input_in_ranges(sizes, starts_.back(), read), [&](Index, Entries& sorted) {
      for (Index first = 0, end = 0; first < sorted.size(); first = end) {
        while (end < sorted.size() && sorted.same_coordinates(first, end)) ++end;
        if (end - first > 1) judge(std::span(sorted.values).subspan(first, end - first));
      }
    });
    Processes::Messages places(received_.size());
    for (Index i = 0; i < is_repeat_.size(); ++i) {
      if (is_repeat_[i] != 0) places[sender_of(i)].push_back(Index{listing(i).place});
    }
    return places;
  }

 private:
  struct Total {
    Index count = 0;
    double value = 0;
    double extra = 0;
  };

  Index sender_of(Index number) const {
    return static_cast<Index>(std::ranges::upper_bound(starts_, number) - starts_.begin()) - 1;
  }

  Listing listing(Index number) const {
    const Index sender = sender_of(number);
    ListingWords words{};
    std::copy_n(&received_[sender][(number - starts_[sender]) * words.size()], words.size(),
                words.begin());
    return std::bit_cast<Listing>(words);
  }

  /// Takes the listings of one pair of coordinates. A triangle may have duplicates of its own.
  void judge(std::span<const double> numbers) {
    Total lower;
    Total upper;
    const Listing first = listing(static_cast<Index>(numbers.front()));
    bool all_alike = true;
    for (const double number : numbers) {
      const Listing one = listing(static_cast<Index>(number));
      all_alike = all_alike && one.value == first.value && one.extra == first.extra;
      Total& total = one.was_upper != 0 ? upper : lower;
      total = {total.count + 1, total.value + one.value, total.extra + one.extra};
    }
    if (lower.count == 0 || upper.count == 0) return;
    const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    if (!all_alike && !(same(lower.value, upper.value) && same(lower.extra, upper.extra))) {
      throw BadInput(
          fmt::format("this line declares a symmetry, but the file lists both ({0}, {1}) and "
                      "({1}, {0}), with values that break it; list one triangle, or declare the "
                      "matrix general",
                      first.row + 1, first.column + 1),
          line_);
    }
    for (const double number : numbers) {
      const auto i = static_cast<Index>(number);
      is_repeat_[i] = listing(i).was_upper != 0 ? 1 : 0;
    }
  }

  Processes::Messages received_;
  Index line_;
  std::vector<Index> starts_{0};  ///< The number of the first listing from each process.
  Buffer<char> is_repeat_;
};

/// Each marked entry takes its image with it.
void remove_marked(LoadedTensor& loaded, const Buffer<char>& is_marked) {
  std::vector<EntryBlock>& blocks = loaded.tensor.blocks;
  const std::vector<Index> starts = block_starts(loaded.tensor);
  parallel_for(blocks.size(), [&](Index number) {
    Entries entries;
    blocks[number].unpack(both_modes, entries);
    Index kept = 0;
    for (Index i = 0; i < entries.size(); ++i) {
      const Index place = starts[number] + i;
      if (is_marked[place] != 0 || (i > 0 && is_marked[place - 1] != 0)) continue;
      for (Buffer<Index>& mode : entries.coordinates) mode[kept] = mode[i];
      entries.copy(i, kept++);
    }
    entries.resize(kept);
    blocks[number] = tensor_block(entries);
  });
  for (Index number = 0; number < loaded.block_numbers.size(); ++number) {
    if (blocks[number].size() == 0) loaded.block_numbers[number] = nowhere;
  }
  std::erase(loaded.block_numbers, nowhere);
  std::erase_if(blocks, [](const EntryBlock& block) { return block.size() == 0; });
}

}  // namespace

void count_pairs_once(LoadedTensor& loaded, Index line, const Processes& processes) {
  Buffer<char> is_marked(loaded.tensor.entry_count(), 0);
  if (!mark_whole_upper_triangle(loaded.tensor, processes, is_marked)) {
    std::ranges::fill(is_marked, 0);
    Processes::Messages repeats =
        PairFinder(processes.exchange(list_for_owners(loaded.tensor, processes)), line)
            .find_repeats(loaded.tensor.sizes);
    for (const Buffer<Index>& places : processes.exchange(std::move(repeats))) {
      for (const Index place : places) is_marked[place] = 1;
    }
  }
  auto count = static_cast<Index>(std::ranges::count(is_marked, 1));
  if (count > 0) remove_marked(loaded, is_marked);
  count = processes.sum(count);
  if (count == 0) return;
  loaded.remarks.push_back(
      {Remark::Kind::note,
       fmt::format("the file declares a symmetry and lists {} in both triangles; each counts once",
                   counted(count, "entry", "entries")),
       line});
}

}  // namespace spbench
