#include "mpi/operand_exchange.hpp"

#include <cstring>

#include "system/on_threads.hpp"

namespace spbench::mpi {

OperandExchange::OperandExchange(const Partition& partition, Index row_bytes, const Ranks& ranks)
    : partition_(partition),
      ranks_(ranks),
      row_bytes_(row_bytes),
      receives_(stretches_of(partition.borrowed)) {
  if (row_bytes > INT32_MAX) throw ResourceError("a row of the operand is too long for MPI");
  // A rank's own rows are copied straight to their place.
  std::vector<Index> lengths;
  for (const Buffer<Index>& positions : partition.lent) lengths.push_back(positions.size());
  lengths[ranks.part()] = 0;
  receives_.counts[ranks.part()] = 0;
  sends_ = stretches_of(lengths);
  const Index sent = std::accumulate(lengths.begin(), lengths.end(), Index{0});
  memory::require(
      static_cast<double>(partition.owned_columns.count + sent) * static_cast<double>(row_bytes),
      "the case");
  owned_ = Bytes(partition.owned_columns.count * row_bytes);
  outgoing_ = Bytes(sent * row_bytes);
}

void OperandExchange::copy_rows(std::span<const Index> positions, std::byte* target) const {
  const auto copy = [&, source = owned_.as<std::byte>()](auto bytes) {
    for (Index i = 0; i < positions.size(); ++i)
      std::memcpy(target + i * bytes, source + positions[i] * bytes, bytes);
  };
  // A call of memcpy for each element would take longer than SpMV itself.
  if (row_bytes_ == 4) return copy(std::integral_constant<Index, 4>());
  if (row_bytes_ == 8) return copy(std::integral_constant<Index, 8>());
  copy(row_bytes_);
}

void OperandExchange::run(const Team& team, Bytes& operand) {
  on_threads(team.size(), [&](int thread) {
    for (Index rank = 0; rank < ranks_.parts(); ++rank) {
      const std::span<const Index> positions = partition_.lent[rank];
      const Range own =
          share(positions.size(), static_cast<Index>(thread), static_cast<Index>(team.size()));
      const bool is_self = rank == ranks_.part();
      const Index first =
          static_cast<Index>((is_self ? receives_ : sends_).starts[rank]) + own.begin;
      copy_rows(positions.subspan(own.begin, own.size()),
                (is_self ? operand : outgoing_).as<std::byte>() + first * row_bytes_);
    }
  });
  ranks_.exchange_unchecked(outgoing_.as(), sends_, operand.as(), receives_,
                            static_cast<int>(row_bytes_));
}

}  // namespace spbench::mpi
