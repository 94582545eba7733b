#pragma once

#include <memory>

#include "measure/case.hpp"
#include "mpi/partition.hpp"
#include "ops/workload.hpp"

namespace spbench {

/// The steps of the protocol that depend on how many processes have a part of the matrix. This
/// class itself serves a process that has all of it.
class Distribution {
 public:
  virtual ~Distribution() = default;

  /// Puts the operands where a call takes them from.
  virtual void write_operands(Workload& workload, const OperandSource& source, const Team& team) {
    workload.write_operands(source, team);
  }
  virtual double time_calls(Workload& workload, Index calls, const Team& /*team*/) {
    return workload.time_calls(calls);
  }
  /// The verdict on the whole result.
  virtual CheckResult combine(const CheckResult& own) const { return own; }
  /// Makes the record describe the whole.
  virtual void complete(Record& /*record*/) const {}
};

/// With a partition, every rank must make the same calls of the result. Throws ResourceError.
std::unique_ptr<Distribution> make_distribution(const mpi::Partition* partition, const Case& which,
                                                const Ranks& ranks);

}  // namespace spbench
