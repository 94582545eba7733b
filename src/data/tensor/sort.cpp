// A sample sort: splitters drawn from the input cut it into buckets that fit in cache, whatever its
// skew, and each bucket is then radix-sorted by one thread.
#include "data/tensor/sort.hpp"

#include <atomic>
#include <bit>
#include <exception>
#include <numeric>
#include <utility>

#include "base/hash.hpp"
#include "base/system/parallel.hpp"
#include "data/tensor/radix_sort.hpp"

namespace spbench {
namespace {

using BucketId = std::uint16_t;
using Consumer = std::function<void(Index, Entries&)>;

Index total_size(const SortInput& input) {
  return std::accumulate(input.batch_sizes.begin(), input.batch_sizes.end(), Index{0});
}

/// Where each mode's bits lie in a key. No mode straddles two words.
struct KeyLayout {
  struct Field {
    std::size_t word;
    int shift;
    Index mask;
  };
  std::vector<Field> fields;
  std::size_t words = 1;

  explicit KeyLayout(const std::vector<Index>& largest) {
    int free_bits = 64;
    for (const Index bound : largest) {
      const auto bits = static_cast<int>(bits_to_hold(bound | 1));
      if (bits > free_bits) {
        ++words;
        free_bits = 64;
      }
      free_bits -= bits;
      fields.push_back({words - 1, free_bits, ~Index{0} >> (64 - bits)});
    }
  }
};

template <std::size_t Words>
class SampleSort {
 public:
  SampleSort(const SortInput& input, const KeyLayout& layout)
      : input_(input),
        layout_(layout),
        buckets_(bucket_count(input)),
        parts_(std::min<Index>(static_cast<Index>(worker_count()), input.batch_sizes.size())) {}

  void run(const Consumer& consume) {
    const Index count = total_size(input_);
    memory::require(static_cast<double>(count) * (sizeof(Item) + sizeof(BucketId)), "sorting");
    choose_splitters();
    items_.resize(count);
    scatter();
    sort_buckets(consume);
  }

 private:
  using Key = SortKey<Words>;
  using Item = SortItem<Words>;

  /// One thread's copy of a batch.
  struct Batch {
    Entries entries;
    Buffer<Key> keys;
  };

  void read(Index index, Batch& batch) const {
    input_.read(index, batch.entries);
    batch.keys.assign(batch.entries.size(), Key{});
    for (std::size_t mode = 0; mode < layout_.fields.size(); ++mode) {
      const KeyLayout::Field field = layout_.fields[mode];
      const Index* coordinate = batch.entries.coordinates[mode].data();
      for (Key& key : batch.keys) key[field.word] |= *coordinate++ << field.shift;
    }
  }

  /// Gives each part a contiguous share of the batches, which keeps the sort stable.
  template <class Body>
  void for_each_input_batch(Body body) const {
    parallel_for(parts_, [&](Index part) {
      Batch batch;
      const Range range = share(input_.batch_sizes.size(), part, parts_);
      for (Index index = range.begin; index < range.end; ++index) body(part, index, batch);
    });
  }

  void choose_splitters() {
    if (buckets_ == 1) return;
    constexpr Index samples_a_bucket = 16;
    // At worst, the batches that are left out make some buckets a few batches larger.
    const Index batch_stride = input_.batch_sizes.size() > 32 ? 4 : 1;
    const Index stride =
        std::max<Index>(1, total_size(input_) / (buckets_ * samples_a_bucket * batch_stride));
    std::vector<std::vector<Key>> drawn(parts_);
    for_each_input_batch([&](Index part, Index index, Batch& batch) {
      if (index % batch_stride != 0) return;
      read(index, batch);
      for (Index i = 0; i < batch.keys.size(); i += stride) {
        drawn[part].push_back(batch.keys[scramble(index ^ (i << 32)) % batch.keys.size()]);
      }
    });
    std::vector<Key> samples;
    for (const auto& keys : drawn) samples.insert(samples.end(), keys.begin(), keys.end());
    std::ranges::sort(samples, sorts_before<Words>);
    for (Index bucket = 0; bucket < buckets_; ++bucket) {
      splitters_.push_back(samples[share_start(samples.size(), bucket, buckets_) % samples.size()]);
    }
  }

  /// A binary search for many keys abreast, one level at a time, so that their loads overlap.
  void classify(const Buffer<Key>& keys, Buffer<BucketId>& ids) const {
    ids.assign(keys.size(), 0);
    constexpr Index abreast = 256;
    const auto search = [&](Range range) {
      for (Index step = buckets_ / 2; step > 0; step /= 2) {
        const Key* probes = splitters_.data() + step;
        for (Index i = range.begin; i < range.end; ++i) {
          const Index is_right = sorts_before(keys[i], probes[ids[i]]) ? 0 : 1;
          ids[i] = static_cast<BucketId>(ids[i] + (step & -is_right));
        }
      }
    };
    for_each_batch({0, keys.size()}, search, abreast);
  }

  void scatter() {
    std::vector<Buffer<BucketId>> ids(input_.batch_sizes.size());
    std::vector<std::vector<Index>> next(parts_, std::vector<Index>(buckets_));
    for_each_input_batch([&](Index part, Index index, Batch& batch) {
      read(index, batch);
      classify(batch.keys, ids[index]);
      for (const BucketId id : ids[index]) ++next[part][id];
    });

    Index start = 0;
    for (Index bucket = 0; bucket < buckets_; ++bucket) {
      bucket_starts_.push_back(start);
      for (auto& counts : next) start += std::exchange(counts[bucket], start);
    }
    bucket_starts_.push_back(start);

    for_each_input_batch([&](Index part, Index index, Batch& batch) {
      read(index, batch);
      input_.release(index);
      const Buffer<BucketId> batch_ids = std::move(ids[index]);
      Index* cursors = next[part].data();
      for (Index i = 0; i < batch_ids.size(); ++i) {
        Item* slot = &items_[cursors[batch_ids[i]]++];
        // There are more streams here than the hardware prefetcher follows.
        __builtin_prefetch(reinterpret_cast<const char*>(slot) + 128, 1);
        *slot = {batch.keys[i], batch.entries.values[i]};
      }
    });
  }

  void unpack(std::span<const Item> items, Entries& entries) const {
    entries.resize(items.size());
    for (std::size_t mode = 0; mode < layout_.fields.size(); ++mode) {
      const KeyLayout::Field field = layout_.fields[mode];
      std::ranges::transform(items, entries.coordinates[mode].begin(), [field](const Item& item) {
        return item.key[field.word] >> field.shift & field.mask;
      });
    }
    std::ranges::transform(items, entries.values.begin(), &Item::value);
  }

  void sort_buckets(const Consumer& consume) {
    std::atomic<Index> next{0};
    // Of several failures, the first bucket's is reported, whatever the timing.
    std::vector<std::exception_ptr> failures(buckets_);
    parallel_for(std::min(static_cast<Index>(worker_count()), buckets_), [&](Index /*worker*/) {
      Buffer<Item> scratch;
      Entries entries(layout_.fields.size());
      for (Index bucket = next++; bucket < buckets_; bucket = next++) {
        const Range range{bucket_starts_[bucket], bucket_starts_[bucket + 1]};
        if (range.size() == 0) continue;
        try {
          const auto items = std::span(items_).subspan(range.begin, range.size());
          radix_sort(items, scratch);
          unpack(items, entries);
          consume(bucket, entries);
        } catch (...) {
          failures[bucket] = std::current_exception();
          next = buckets_;
        }
      }
    });
    for (const auto& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }

  const SortInput& input_;
  const KeyLayout& layout_;
  Index buckets_;
  Index parts_;
  std::vector<Key> splitters_;  ///< The least key of each bucket; the first is unused.
  std::vector<Index> bucket_starts_;
  Buffer<Item> items_;
};

template <std::size_t Words, std::size_t... Wider>
void sort_with_narrowest(const SortInput& input, const KeyLayout& layout, const Consumer& consume) {
  if constexpr (sizeof...(Wider) > 0) {
    if (layout.words > Words) return sort_with_narrowest<Wider...>(input, layout, consume);
  }
  SampleSort<Words>(input, layout).run(consume);
}

}  // namespace

SortInput input_in_ranges(std::vector<Index> largest, Index count,
                          std::function<void(Range, Entries&)> read) {
  SortInput input;
  input.read = [order = largest.size(), count, read = std::move(read)](Index batch,
                                                                       Entries& entries) {
    const Range range{batch * batch_size, std::min(count, (batch + 1) * batch_size)};
    entries.coordinates.resize(order);
    entries.resize(range.size());
    read(range, entries);
  };
  input.largest = std::move(largest);
  for_each_batch({0, count}, [&](Range range) { input.batch_sizes.push_back(range.size()); });
  return input;
}

Index bucket_count(const SortInput& input) {
  constexpr Index entries_a_bucket = Index{1} << 14;
  constexpr Index most_buckets = Index{1} << 13;
  return std::min(std::bit_ceil(total_size(input) / entries_a_bucket), most_buckets);
}

void sort_entries(const SortInput& input, const Consumer& consume) {
  if (input.batch_sizes.empty()) return;
  sort_with_narrowest<1, 2, 4, max_order>(input, KeyLayout(input.largest), consume);
}

}  // namespace spbench
