#pragma once

#include "mpi/partition.hpp"
#include "system/team.hpp"

namespace spbench::mpi {

/// Brings each rank the rows of the operand that it needs, from the ranks that own them.
class OperandExchange {
 public:
  /// The partition must outlive the object. Throws ResourceError.
  OperandExchange(const Partition& partition, Index row_bytes, const Ranks& ranks);

  /// A row for each of the partition's owned columns.
  Bytes& owned() { return owned_; }

  /// Fills `operand`, which has a row for each of the matrix's columns. It never throws, and does
  /// not ask whether a rank has failed.
  void run(const Team& team, Bytes& operand);

 private:
  void copy_rows(std::span<const Index> positions, std::byte* target) const;

  const Partition& partition_;
  const Ranks& ranks_;
  Index row_bytes_;
  Stretches sends_;
  Stretches receives_;
  Bytes owned_;
  Bytes outgoing_;
};

}  // namespace spbench::mpi
