#pragma once

#include "data/mpi/partition.hpp"

namespace spbench::mpi {

/// Brings each process the rows of the operand that it needs, from the processes that own them.
class OperandExchange {
 public:
  /// The axis must outlive the object. Throws ResourceError.
  OperandExchange(const SharedAxis& axis, Index row_bytes, const Processes& processes);

  /// A row for each of the axis's owned indices.
  Bytes& owned() { return owned_; }

  /// Fills `operand`, which has a row for each index that this process uses. It never throws, and
  /// does not ask whether a process has failed. A Team of that many threads must be alive.
  void run(int threads, Bytes& operand);

  /// The reverse, in f64 or f32: each owned row of `sums` becomes the sum of the processes'
  /// `terms`.
  void collect_sums(int threads, Dtype dtype, const std::byte* terms, Bytes& sums);

 private:
  void copy_rows(std::span<const Index> positions, std::byte* target) const;
  template <class T>
  void add_up(Range rows, const T* own_terms, T* sums) const;

  const SharedAxis& axis_;
  const Processes& processes_;
  Index row_bytes_;
  Stretches sends_;
  Stretches receives_;
  Bytes owned_;
  Bytes outgoing_;
};

}  // namespace spbench::mpi
