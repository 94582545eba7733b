// Makes what each process has found under --mpi describe the whole. Every process must call these.
#pragma once

#include "bench/check/check.hpp"
#include "data/mpi/partition.hpp"
#include "spbench/record.hpp"

namespace spbench {

CheckResult combine_verdicts(const CheckResult& own, const Processes& processes);

/// Of the phases before the samples, and of the format.
void combine_records(Record& record, const mpi::Partition& partition, const Processes& processes);

}  // namespace spbench
