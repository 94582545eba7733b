"""SPLATT's own program, with the best of its choices of trees and tiling."""

import struct
from typing import BinaryIO

from spbench_host.problem import Problem
from spbench_host.program import Program, write_arrays


def write(problem: Problem, file: BinaryIO) -> None:
    # A build with 32-bit indices is faster, and refuses a file with wider ones.
    coordinates, index_bytes, value_bytes = 0, problem.coords.itemsize, 8
    file.write(struct.pack("=iQQ", coordinates, index_bytes, value_bytes))
    write_arrays(problem, file, f"u{index_bytes}")


cp = Program(
    command="cpd {tensor} -r {k} -t {threads} -i {iterations} --tol {tolerance} --seed {seed} -vv",
    settings=["--csf two", "--csf all", "--csf two --tile", "--csf all --tile"],
    tensor="tensor.bin",
    write=write,
    iteration_time=r"its = +\d+ \((\S+)s\)",
    total_time=r"^  CPD +([\d.]+)s",
    fit=r"\)  fit = (\S+)",
    factors="mode{mode}.mat",
    weights="lambda.mat",
    format_size=r"CSF-STORAGE=(\S+)",
)
mttkrp = cp.but(total_time=r"^  MTTKRP +(\S+)s")

# It is on SPLATT's branch "tucker", which crashes if it saves its factors.
tucker = cp.but(
    command=cp.command.replace("cpd", "tucker --nowrite"),
    help_has="tucker",
    settings=[f"--csf {trees}{tile}" for trees in (2, 8) for tile in ("", " --tile")],
    total_time=None,
    factors=None,
    format_size=None,
)
ttmc = tucker.but(total_time=r"^  TTM +(\S+)s")
