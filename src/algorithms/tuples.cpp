#include "algorithms/tuples.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <iterator>
#include <numeric>
#include <span>
#include <utility>

#include "base/lists.hpp"
#include "base/modern_cpu.hpp"
#include "base/system/on_threads.hpp"
#include "base/unsupported.hpp"
#include "data/tensor/coo_sort.hpp"
#include "data/tensor/matrix.hpp"
#include "spbench/options.hpp"

namespace spbench {
namespace {

/// Numbers keys in the order in which they first come.
class KeyNumbers {
 public:
  CooEntries::Id number_of(Index key) {
    Slot* slot = find(key);
    if (slot->key == key) return slot->number;
    *slot = {key, static_cast<CooEntries::Id>(keys.size())};
    keys.push_back(key);
    if (2 * keys.size() > slots_.size()) grow();
    return static_cast<CooEntries::Id>(keys.size() - 1);
  }

  Buffer<Index> keys;

 private:
  struct Slot {
    Index key = nowhere;
    CooEntries::Id number = 0;
  };

  Slot* find(Index key) {
    constexpr Index odd = 0x9e3779b97f4a7c15;
    const Index last = slots_.size() - 1;
    Index place = key * odd >> std::countl_zero(last);
    while (slots_[place].key != key && slots_[place].key != nowhere) place = (place + 1) & last;
    return &slots_[place];
  }

  void grow() {
    slots_.assign(4 * slots_.size(), {});
    for (Index i = 0; i < keys.size(); ++i)
      *find(keys[i]) = {keys[i], static_cast<CooEntries::Id>(i)};
  }

  Buffer<Slot> slots_ = Buffer<Slot>(1024, Slot{});
};

ModeGroup ascending(ModeGroup modes) {
  std::ranges::sort(modes);
  return modes;
}

/// The union of one sorted list for each thread.
Buffer<Index> union_of(std::vector<Buffer<Index>> sorted, const Team& team) {
  for (Index step = 1; step < sorted.size(); step *= 2) {
    team.run([&](int thread) {
      const auto part = static_cast<Index>(thread);
      if (part % (2 * step) != 0 || part + step >= sorted.size()) return;
      Buffer<Index> both;
      std::ranges::set_union(sorted[part], sorted[part + step], std::back_inserter(both));
      sorted[part] = std::move(both);
    });
  }
  return std::move(sorted.front());
}

}  // namespace

/// What each tuple adds to its row: its row of `partial`, times its rows of the other factors.
template <class T>
struct TupleTerms {
  using Id = CooEntries::Id;
  struct Input {
    Index field = 0;  ///< Where a record holds the index into `factor`.
    const T* factor = nullptr;
  };

  const T* partial;
  const Id* records;
  Index record_size;
  Index count;
  Index k;
  Input first{};
  Input second{};

  void find_inputs(const ModeGroup& modes, const Call& call) {
    static_assert(largest_group == 3, "a tuple selects one or two rows");
    for (Index i = 0; i < modes.size(); ++i) {
      if (modes[i] == call.mode) continue;
      Input& input = first.factor == nullptr ? first : second;
      input = {1 + i, static_cast<const T*>(call.operands[modes[i]])};
    }
  }

  void add(Index position, double* sums) const {
    prefetch(position);
    const Id* record = records + position * record_size;
    const T* term = partial + record[0] * k;
    const T* a = row_of(first, record);
    const Index columns = k;
    if (second.factor == nullptr) {
#pragma omp simd
      for (Index c = 0; c < columns; ++c) sums[c] += term[c] * a[c];
      return;
    }
    const T* b = row_of(second, record);
#pragma omp simd
    for (Index c = 0; c < columns; ++c) sums[c] += term[c] * a[c] * b[c];
  }

  const T* row_of(const Input& input, const Id* record) const {
    return input.factor + record[input.field] * k;
  }

  // As a call, GCC would find that it has no effect, and drop it.
  [[gnu::always_inline]] void prefetch(Index position) const {
    constexpr Index lookahead = 8;
    constexpr Index line = cache_line_bytes / sizeof(T);
    const Id* later = records + std::min(position + lookahead, count - 1) * record_size;
    for (Index c = 0; c < k + line - 1; c += line) {
      __builtin_prefetch(partial + later[0] * k + c);
      __builtin_prefetch(row_of(first, later) + c);
      if (second.factor != nullptr) __builtin_prefetch(row_of(second, later) + c);
    }
  }
};

// Each thread numbers the tuples of its own entries, and then takes the numbers of their sorted
// union. That keeps a tensor sorted whose leading modes are merged.
Tuples::Tuples(const CooTensor& tensor, ModeGroup own_modes, CooTensor& merged, const Team& team)
    : modes(ascending(std::move(own_modes))) {
  std::vector<std::size_t> others = tensor.all_modes();
  std::erase_if(others, [&](std::size_t mode) { return contains(modes, mode); });
  const Index order = merged.order = others.size() + 1;
  merged.ids.resize(tensor.nnz() * order);
  merged.values.resize(tensor.nnz());

  const auto parts = static_cast<Index>(team.size());
  std::vector<KeyNumbers> found(parts);
  std::vector<Buffer<Index>> sorted(parts);
  team.run([&](int thread) {
    const auto part = static_cast<Index>(thread);
    KeyNumbers numbers;
    for_each_batch(share(tensor.nnz(), part, parts), [&](Range batch) {
      const Index count = batch.size();
      const Index step = tensor.order;
      const Id* source = tensor.ids_of(batch.begin);
      Id* target = &merged.ids[batch.begin * order];
      std::array<Index, batch_size> keys{};
      for (const std::size_t mode : modes) {
        const unsigned bits = tensor.bits(mode);
        for (Index i = 0; i < count; ++i) keys[i] = keys[i] << bits | source[i * step + mode];
      }
      for (Index i = 0; i < count; ++i) target[i * order] = numbers.number_of(keys[i]);
      for (Index other = 0; other < others.size(); ++other) {
        const std::size_t mode = others[other];
        for (Index i = 0; i < count; ++i) target[i * order + 1 + other] = source[i * step + mode];
      }
      std::copy_n(&tensor.values[batch.begin], count, &merged.values[batch.begin]);
    });
    sorted[part] = numbers.keys;
    std::ranges::sort(sorted[part]);
    found[part] = std::move(numbers);
  });

  const Buffer<Index> keys = union_of(std::move(sorted), team);
  count_ = keys.size();
  if (count_ > UINT32_MAX) throw Unsupported("the merged modes would have 2^32 indices or more");

  team.run([&](int thread) {
    const auto part = static_cast<Index>(thread);
    Buffer<Id> numbers;
    for (const Index key : found[part].keys)
      numbers.push_back(static_cast<Id>(std::ranges::lower_bound(keys, key) - keys.begin()));
    const Range own = share(tensor.nnz(), part, parts);
    for (Index i = own.begin; i < own.end; ++i)
      merged.ids[i * order] = numbers[merged.ids[i * order]];
  });
  merged.modes = {Axis::plain(0, count_)};
  for (const std::size_t mode : others)
    merged.modes.push_back(Axis::plain(merged.modes.size(), tensor.size(mode)));
  for (const Axis& mode : merged.modes) merged.used_slices.push_back(mode.count);
  list(tensor, keys, team);
}

void Tuples::list(const CooTensor& tensor, const Buffer<Index>& keys, const Team& team) {
  std::vector<KeyField> fields(modes.size());
  for (unsigned i = static_cast<unsigned>(modes.size()), bit = 0; i-- > 0; bit += fields[i].bits)
    fields[i] = {modes[i], bit, tensor.bits(modes[i])};
  const auto index_in = [](Index key, const KeyField& field) {
    return static_cast<Id>(key >> field.lowest_bit & ((Index{1} << field.bits) - 1));
  };
  lists_.resize(modes.size());
  team.run_shares(modes.size(), [&](Range own) {
    for (Index i = own.begin; i < own.end; ++i) {
      Buffer<Index> next(tensor.size(modes[i]), 0);
      for (const Index key : keys) ++next[index_in(key, fields[i])];
      std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
      lists_[i].resize(count_ * (1 + modes.size()));
      for (Index tuple = 0; tuple < count_; ++tuple) {
        Id* record = &lists_[i][next[index_in(keys[tuple], fields[i])]++ * (1 + modes.size())];
        *record++ = static_cast<Id>(tuple);
        for (const KeyField& field : fields) *record++ = index_in(keys[tuple], field);
      }
    }
  });
}

void Tuples::contract(const Bytes& partial, const Call& call, const Problem& problem) const {
  if (problem.dtype == Dtype::f32) return contract_as(partial.as<float>(), call, problem);
  contract_as(partial.as<double>(), call, problem);
}

// Threads take equal shares of the tuples. One that starts within a row keeps its sum of that row
// apart, and it is added at the end. The sums are doubles, since a row may have millions of terms.
template <class T>
void Tuples::contract_as(const T* partial, const Call& call, const Problem& problem) const {
  const Index k = problem.k;
  const Index size = 1 + modes.size();
  const auto output = static_cast<Index>(std::ranges::find(modes, call.mode) - modes.begin());
  const Id* records = lists_[output].data();
  const auto row_at = [&](Index position) -> Index {
    return records[position * size + 1 + output];
  };
  TupleTerms<T> terms{partial, records, size, count_, k};
  terms.find_inputs(modes, call);

  T* result = static_cast<T*>(call.result);
  constexpr Index line = cache_line_bytes / sizeof(T);
  const Index stride = round_up(k, line);
  Buffer<double> all_sums(problem.parts() * stride);
  Buffer<T> carries(problem.parts() * stride);
  const auto continues_row = [&](Range own) {
    return own.size() > 0 && own.begin > 0 && row_at(own.begin - 1) == row_at(own.begin);
  };
  on_threads(problem.threads, [&](int thread) {
    const auto part = static_cast<Index>(thread);
    const Range own = share(count_, part, problem.parts());
    double* sums = &all_sums[part * stride];
    at_full_speed([&] {
      for (Index position = own.begin; position < own.end;) {
        const Index row = row_at(position);
        T* target = position == own.begin && continues_row(own) ? &carries[part * stride]
                                                                : result + row * k;
        std::fill_n(sums, k, 0);
        for (; position < own.end && row_at(position) == row; ++position) terms.add(position, sums);
        for (Index c = 0; c < k; ++c) target[c] = static_cast<T>(sums[c]);
      }
    });
  });
  for (Index part = 1; part < problem.parts(); ++part) {
    const Range own = share(count_, part, problem.parts());
    if (!continues_row(own)) continue;
    for (Index c = 0; c < k; ++c) result[row_at(own.begin) * k + c] += carries[part * stride + c];
  }
}

}  // namespace spbench
