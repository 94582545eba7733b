"""Intel Labs' ALTO program, cpd64 or cpd128."""

import ctypes

import numpy as np

from spbench_host.problem import Problem
from spbench_host.program import Program, write_arrays
from spbench_host.shared_arrays import Array

RAND_MAX = 2**31 - 1


def start(problem: Problem) -> list[Array]:
    """ALTO saves no factors. It starts from these, so spbench can repeat its first iterations."""
    libc = ctypes.CDLL(None)
    libc.srand(problem.seed % 2**31)
    draws = iter(libc.rand, -1)
    return [
        np.fromiter(draws, float, size * problem.k).reshape(size, -1) / RAND_MAX
        for size in problem.shape
    ]


cp = Program(
    # Without -l, it reads a variable that was never set.
    command="-b {tensor} -l ALS -r {k} -m {iterations} -e {tolerance} -x {seed}",
    tensor="tensor.bin",
    write=write_arrays,
    iteration_time=r"time\(for MTTKRP\): (\S+) s",
    total_time=r"^Total time \(for MTTKRP\):\s+(\S+) s",
    fit=r"\t fit: (\S+)",
    start=start,
    pack_time=r"^ALTO: \w+ time = (\S+)",
)
mttkrp = cp.but(
    iteration_time=r"time\(for MTTKRP\): \S+ s \((\S+) s\)",
    total_time=r"^Total time \(for MTTKRP\):\s+\S+ s \((\S+) s\)",
)
cp_apr = cp.but(
    command="-b {tensor} -l APR -r {k} -m {iterations} -n {inner} -e {tolerance} -x {seed}",
    iteration_time=None,
    total_time=r"^CP-APR main iteration time += (\S+)",
    iteration_line=r"^Iter (\d+): Inner",
    fit=None,
    log_likelihood=r"Final log-likelihood = (\S+)",
)
