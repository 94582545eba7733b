#include "mpi/own_rows.hpp"

#include <fmt/format.h>

#include <map>

#include "base/hash.hpp"
#include "mpi/entry_messages.hpp"
#include "mpi/splitters.hpp"
#include "tensor/axes.hpp"
#include "tensor/flatten.hpp"

namespace spbench::mpi {
namespace {

using Modes = std::vector<std::size_t>;

Splitters split_rows(const RawTensor& tensor, const Modes& modes, const Ranks& ranks) {
  const Index step = Splitters::sampling_step(tensor.entry_count(), ranks);
  Buffer<Index> samples;
  Entries entries;
  Index before = 0;
  // Anywhere within its step, in case the file has a period.
  const auto position = [&](Index i) { return i * step + scramble(i) % step; };
  Index taken = 0;
  for (const EntryBlock& block : tensor.blocks) {
    if (position(taken) < before + block.size()) block.unpack(modes, entries);
    for (; position(taken) < before + block.size(); ++taken) {
      for (const Buffer<Index>& mode : entries.coordinates)
        samples.push_back(mode[position(taken) - before]);
    }
    before += block.size();
  }
  return {samples, modes.size(), ranks};
}

/// Sends each entry to the owner of its row. What arrives is put in the order of the file, so that
/// duplicates merge as they do in one process.
class Dealer {
 public:
  Dealer(RawTensor tensor, std::span<const Index> block_numbers, Modes modes, const Ranks& ranks)
      : tensor_(std::move(tensor)),
        block_numbers_(block_numbers),
        row_modes_(std::move(modes)),
        all_modes_(kept_modes({}, tensor_.order())),
        ranks_(ranks),
        splitters_(split_rows(tensor_, row_modes_, ranks)),
        entries_(tensor_.order()) {
    entries_.is_complex = tensor_.is_complex;
  }

  RawTensor deal() && {
    // One rank may receive a whole round, so that bounds the memory.
    const Index entries_a_round = (Index{1} << 19) / ranks_.parts() + 1;
    for (Index next = 0; ranks_.max(tensor_.blocks.size() - next) > 0;) {
      Ranks::Messages outgoing(ranks_.parts());
      for (Index sent = 0; next < tensor_.blocks.size() && sent < entries_a_round; ++next)
        sent += route(std::move(tensor_.blocks[next]), block_numbers_[next], outgoing);
      for (const Buffer<Index>& message : ranks_.exchange(std::move(outgoing))) receive(message);
    }
    tensor_.blocks.clear();
    for (auto& [place, block] : own_) tensor_.blocks.push_back(std::move(block));
    own_.clear();
    memory::trim();
    return std::move(tensor_);
  }

 private:
  /// True if its bounds show that all of it stays, as most of a sorted file does.
  bool stays(const EntryBlock& block) const {
    std::vector<Index> lowest;
    std::vector<Index> highest;
    for (const std::size_t mode : row_modes_) {
      lowest.push_back(block.stored(mode).min());
      highest.push_back(block.stored(mode).max());
    }
    return splitters_.owner(lowest) == ranks_.part() && splitters_.owner(highest) == ranks_.part();
  }

  /// Returns how many entries it has put into the messages.
  Index route(EntryBlock block, Index place, Ranks::Messages& outgoing) {
    if (stays(block)) {
      own_.emplace(place, std::move(block));
      return 0;
    }
    block.unpack(all_modes_, entries_);
    std::vector<Buffer<Index>> positions(ranks_.parts());
    std::vector<Index> key(row_modes_.size());
    for (Index i = 0; i < entries_.size(); ++i) {
      for (std::size_t j = 0; j < key.size(); ++j) key[j] = entries_.coordinates[row_modes_[j]][i];
      positions[splitters_.owner(key)].push_back(i);
    }
    for (Index owner = 0; owner < ranks_.parts(); ++owner) {
      if (positions[owner].empty()) continue;
      outgoing[owner].push_back(place);
      put_entries(entries_, positions[owner], outgoing[owner]);
    }
    return entries_.size();
  }

  void receive(std::span<const Index> message) {
    while (!message.empty()) {
      const Index place = message.front();
      message = message.subspan(1);
      take_entries(message, entries_);
      own_.emplace(place, tensor_block(entries_));
    }
  }

  RawTensor tensor_;
  std::span<const Index> block_numbers_;
  Modes row_modes_;
  Modes all_modes_;
  const Ranks& ranks_;
  Splitters splitters_;
  Entries entries_;
  std::map<Index, EntryBlock> own_;
};

/// Each rank takes those up to the next rank's first row.
void add_empty_rows(Matrix& matrix, const Ranks& ranks) {
  const double size = matrix.rows.approximate_logical_size();
  memory::require(size / ranks.size() * sizeof(double),
                  fmt::format("keeping all {:.3g} rows (--compact never)", size));
  const Axis all = matrix.rows.uncompacted();
  Buffer<Index> filled;
  matrix.rows.read_logical({0, matrix.rows.count}, filled);
  std::vector<Index> firsts = ranks.gather(filled.empty() ? all.count : filled.front());
  firsts.front() = 0;
  firsts.push_back(all.count);
  const Range own{firsts[ranks.part()], firsts[ranks.part() + 1]};

  Buffer<Index> starts;
  matrix.row_offsets.read({0, filled.size() + 1}, starts);
  Buffer<Index> numbers(own.size() + 1);
  for (Index i = 0, next = 0; i <= own.size(); ++i) {
    numbers[i] = starts[next];
    if (next < filled.size() && filled[next] == own.begin + i) ++next;
  }
  matrix.row_offsets = pack_indices(numbers);
  numbers.pop_back();
  std::iota(numbers.begin(), numbers.end(), own.begin);
  matrix.rows = all.select(numbers);
}

}  // namespace

Matrix flatten_own_rows(RawTensor tensor, std::span<const Index> block_numbers,
                        const FlattenOptions& options, const Ranks& ranks) {
  Modes modes = row_modes(tensor, options);
  FlattenOptions compacting = options;
  compacting.compaction = Compaction::always;
  Matrix matrix =
      flatten(Dealer(std::move(tensor), block_numbers, std::move(modes), ranks).deal(), compacting);
  if (!is_compacted(matrix.rows, ranks.sum(matrix.nnz()), options.compaction))
    add_empty_rows(matrix, ranks);
  return matrix;
}

}  // namespace spbench::mpi
