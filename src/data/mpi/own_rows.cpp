#include "data/mpi/own_rows.hpp"

#include <fmt/format.h>

#include <map>

#include "base/hash.hpp"
#include "data/mpi/entry_messages.hpp"
#include "data/mpi/splitters.hpp"
#include "data/tensor/axes.hpp"
#include "data/tensor/flatten.hpp"

namespace spbench::mpi {
namespace {

using Modes = std::vector<std::size_t>;

Splitters split_rows(const RawTensor& tensor, const Modes& modes, const Processes& processes) {
  const Index step = Splitters::sampling_step(tensor.entry_count(), processes);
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
  return {samples, modes.size(), processes};
}

/// Sends each entry to the owner of its row. What arrives is put in the order of the file, so that
/// duplicates merge as they do in one process.
class Dealer {
 public:
  Dealer(RawTensor tensor, std::span<const Index> block_numbers, Modes modes,
         const Processes& processes)
      : tensor_(std::move(tensor)),
        block_numbers_(block_numbers),
        row_modes_(std::move(modes)),
        all_modes_(kept_modes({}, tensor_.order())),
        processes_(processes),
        splitters_(split_rows(tensor_, row_modes_, processes)),
        entries_(tensor_.order()) {
    entries_.is_complex = tensor_.is_complex;
  }

  RawTensor deal() && {
    // One process may receive a whole round, so that bounds the memory.
    const Index entries_a_round = (Index{1} << 19) / processes_.parts() + 1;
    for (Index next = 0; processes_.max(tensor_.blocks.size() - next) > 0;) {
      Processes::Messages outgoing(processes_.parts());
      for (Index sent = 0; next < tensor_.blocks.size() && sent < entries_a_round; ++next)
        sent += route(std::move(tensor_.blocks[next]), block_numbers_[next], outgoing);
      for (const Buffer<Index>& message : processes_.exchange(std::move(outgoing)))
        receive(message);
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
    return splitters_.owner(lowest) == processes_.part() &&
           splitters_.owner(highest) == processes_.part();
  }

  /// Returns how many entries it has put into the messages.
  Index route(EntryBlock block, Index place, Processes::Messages& outgoing) {
    if (stays(block)) {
      own_.emplace(place, std::move(block));
      return 0;
    }
    block.unpack(all_modes_, entries_);
    std::vector<Buffer<Index>> positions(processes_.parts());
    std::vector<Index> key(row_modes_.size());
    for (Index i = 0; i < entries_.size(); ++i) {
      for (std::size_t j = 0; j < key.size(); ++j) key[j] = entries_.coordinates[row_modes_[j]][i];
      positions[splitters_.owner(key)].push_back(i);
    }
    for (Index owner = 0; owner < processes_.parts(); ++owner) {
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
  const Processes& processes_;
  Splitters splitters_;
  Entries entries_;
  std::map<Index, EntryBlock> own_;
};

/// Each process takes those up to the next process's first row.
void add_empty_rows(Matrix& matrix, const Processes& processes) {
  const double size = matrix.rows.approximate_logical_size();
  memory::require(size / processes.size() * sizeof(double),
                  fmt::format("keeping all {:.3g} rows (--compact never)", size));
  const Axis all = matrix.rows.uncompacted();
  Buffer<Index> filled;
  matrix.rows.read_logical({0, matrix.rows.count}, filled);
  std::vector<Index> firsts = processes.gather(filled.empty() ? all.count : filled.front());
  firsts.front() = 0;
  firsts.push_back(all.count);
  const Range own{firsts[processes.part()], firsts[processes.part() + 1]};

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
                        const FlattenOptions& options, const Processes& processes) {
  Modes modes = row_modes(tensor, options);
  FlattenOptions compacting = options;
  compacting.compaction = Compaction::always;
  Matrix matrix = flatten(
      Dealer(std::move(tensor), block_numbers, std::move(modes), processes).deal(), compacting);
  if (!is_compacted(matrix.rows, processes.sum(matrix.nnz()), options.compaction))
    add_empty_rows(matrix, processes);
  return matrix;
}

}  // namespace spbench::mpi
