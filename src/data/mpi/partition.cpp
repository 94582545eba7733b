#include "data/mpi/partition.hpp"

#include "data/mpi/splitters.hpp"
#include "data/tensor/axes.hpp"

namespace spbench::mpi {
namespace {

/// A side without a mode has the one key 0.
std::size_t key_width(const Axis& axis) { return std::max<std::size_t>(axis.modes.size(), 1); }

Buffer<Index> keys_of(const Axis& axis) {
  const std::size_t width = key_width(axis);
  Buffer<Index> keys(axis.count * width, 0);
  Buffer<Index> coordinates;
  for (std::size_t mode = 0; mode < axis.modes.size(); ++mode) {
    axis.read_coordinates(mode, {0, axis.count}, coordinates);
    for (Index i = 0; i < axis.count; ++i) keys[i * width + mode] = coordinates[i];
  }
  return keys;
}

/// For each process, the keys of the columns that it is to own.
Processes::Messages sort_by_owner(const Axis& columns, const Processes& processes) {
  const std::size_t width = key_width(columns);
  const Buffer<Index> keys = keys_of(columns);
  const auto append = [&](Index i, Buffer<Index>& target) {
    target.insert(target.end(), keys.data() + i * width, keys.data() + (i + 1) * width);
  };
  Buffer<Index> samples;
  const Index step = Splitters::sampling_step(columns.count, processes);
  for (Index i = 0; i < columns.count; i += step) append(i, samples);
  const Splitters splitters(samples, width, processes);
  Processes::Messages requests(processes.parts());
  for (Index i = 0; i < columns.count; ++i)
    append(i, requests[splitters.owner(Key(keys).subspan(i * width, width))]);
  return requests;
}

/// Numbers the distinct keys, and replaces each in the requests by its number.
Axis number_requested(Processes::Messages& requests, const Axis& like) {
  const std::size_t width = key_width(like);
  struct Request {
    const Index* key;
    Index process;
  };
  Buffer<Request> all;
  for (Index process = 0; process < requests.size(); ++process) {
    for (Index i = 0; i < requests[process].size(); i += width)
      all.push_back({&requests[process][i], process});
  }
  const auto key_of = [&](const Request& request) { return Key(request.key, width); };
  std::ranges::stable_sort(all, sorts_before, key_of);

  Axis owned{like.modes, like.sizes, 0, true, {}};
  std::vector<Buffer<Index>> coordinates(like.modes.size());
  Processes::Messages numbers(requests.size());
  for (Index i = 0; i < all.size(); ++i) {
    if (i == 0 || sorts_before(key_of(all[i - 1]), key_of(all[i]))) {
      for (std::size_t mode = 0; mode < coordinates.size(); ++mode)
        coordinates[mode].push_back(all[i].key[mode]);
      ++owned.count;
    }
    numbers[all[i].process].push_back(owned.count - 1);
  }
  for (const Buffer<Index>& mode : coordinates) owned.coordinates.push_back(pack_indices(mode));
  requests = std::move(numbers);
  return owned;
}

}  // namespace

SharedAxis::SharedAxis(const Axis& used, const Processes& processes) {
  Processes::Messages requests = sort_by_owner(used, processes);
  for (const Buffer<Index>& keys : requests) borrowed.push_back(keys.size() / key_width(used));
  lent = processes.exchange(std::move(requests));
  owned = number_requested(lent, used);
}

Partition::Partition(const Matrix& matrix, Compaction compaction, const Processes& processes)
    : own_entries(matrix.nnz()),
      total_entries(processes.sum(matrix.nnz())),
      total_rows(processes.sum(matrix.rows.count)),
      columns(matrix.columns, processes) {
  if (total_entries > 0) {
    imbalance = static_cast<double>(processes.max(matrix.nnz())) * processes.size() /
                static_cast<double>(total_entries);
  }
  total_columns = processes.sum(columns.owned.count);
  if (!is_compacted(matrix.columns, total_entries, compaction))
    total_columns = matrix.columns.logical_size().value_or(total_columns);
}

}  // namespace spbench::mpi
