"""Makes a rival of a program that times itself, from a short declaration.

programs/splatt.py is an example, and docs/rivals.md explains each field.
"""

from __future__ import annotations

import dataclasses
import decimal
import functools
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
from collections.abc import Callable, Sequence
from typing import BinaryIO, NoReturn

import numpy as np

from spbench_host import threads
from spbench_host.problem import Failed, Problem
from spbench_host.self_timed import Model, Run, SelfTimed, decline_unless_plain
from spbench_host.shared_arrays import Array

LINES_SHOWN = 10
FEWEST_TICKS = 20
MOST_ITERATIONS = 10_000


def write_tns(problem: Problem, file: BinaryIO) -> None:
    piece, form = 1 << 16, "%d " * len(problem.shape) + "%.17g"
    for first in range(0, len(problem.values), piece):
        own = slice(first, first + piece)
        np.savetxt(file, np.column_stack((problem.coords[own] + 1, problem.values[own])), form)


def write_arrays(problem: Problem, file: BinaryIO, index_type: str = "u8") -> None:
    """The order, the sizes and the count of entries, then each mode's indices, then the values."""
    file.write(np.array([len(problem.shape), *problem.shape, len(problem.values)], index_type).data)
    for indices in problem.coords.T:
        file.write(indices.astype(index_type).data)
    file.write(problem.values.data)


def fail(what: str, output: str) -> NoReturn:
    lines = output.strip().splitlines()[-LINES_SHOWN:]
    raise Failed("\n".join([f"{what}; its last lines were:", *lines]) if lines else what)


def find_program(problem: Problem) -> str:
    name = problem.program
    return shutil.which(name) or problem.decline(
        f"{name} is not on the PATH; give its path to --rival"
    )


def run_program(command: list[str], problem: Problem) -> str:
    """Returns all that it printed."""
    done = subprocess.run(
        command,
        cwd=problem.folder,
        # A BLAS with a pool of its own would share the cores with the program's OpenMP threads.
        env={**os.environ, **threads.openmp_places(problem.cpus), "OPENBLAS_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=threads.end_with_parent,
    )
    output, name = done.stdout.decode(errors="replace"), command[0].rpartition("/")[2]
    if done.returncode < 0:
        fail(f"{name} crashed: {signal.strsignal(-done.returncode)}", output)
    if done.returncode > 0:
        fail(f"{name} ended with exit code {done.returncode}", output)
    return output


@dataclasses.dataclass
class Printed:
    """Some numbers in a program's output."""

    numbers: list[float]
    tick: float  # The place of the last digit.

    @staticmethod
    def find(pattern: str | None, output: str) -> Printed:
        texts = re.findall(pattern, output, re.MULTILINE) if pattern else []
        try:
            numbers = [float(text) for text in texts]
        except ValueError as error:
            fail(f"its output cannot be read: {error}", output)
        if pattern and not numbers:
            fail(f"its output has nothing like '{pattern}'", output)
        places = [decimal.Decimal(text).as_tuple().exponent for text in texts]
        return Printed(numbers, 10.0 ** min((p for p in places if isinstance(p, int)), default=0))


@dataclasses.dataclass(frozen=True)
class Program:
    """Each pattern is a regular expression with one group, and times are in seconds."""

    command: str
    iteration_time: str | None = None
    total_time: str | None = None
    iteration_line: str | None = None
    settings: Sequence[str] = ("",)
    tensor: str = "tensor.tns"
    write: Callable[[Problem, BinaryIO], None] = write_tns
    fit: str | None = None
    log_likelihood: str | None = None
    factors: str | None = None
    weights: str | None = None
    start: Callable[[Problem], list[Array]] | None = None
    pack_time: str | None = None
    format_size: str | None = None
    help_has: str | None = None

    def but(self, **changes: Sequence[str] | None) -> Program:
        return dataclasses.replace(self, **changes)  # type: ignore[arg-type]

    def __call__(self, problem: Problem) -> SelfTimed:
        program = find_program(problem)
        decline_unless_plain(problem)
        if "core" in problem.options and "{core}" not in self.command:
            problem.decline("it takes one rank for all the modes, so it cannot run --core")
        if self.help_has and self.help_has not in run_program([program, "--help"], problem):
            problem.decline(f"this build of it has no '{self.help_has}'")
        with problem.phase("untimed"):
            # The file has no name of its own, so it goes with this process, however that ends.
            link = problem.folder / self.tensor
            file = os.open(link, os.O_RDWR | os.O_CREAT)
            link.unlink()
            link.symlink_to(f"/proc/{os.getpid()}/fd/{file}")
            try:
                with open(file, "wb", closefd=False) as stream:
                    self.write(problem, stream)
            except OSError as error:
                problem.decline(f"cannot write the tensor to $TMPDIR: {error.strerror}")
        run = functools.partial(self.run, problem, program)
        names = {"settings=" + ",".join(own.split()) if own else "": own for own in self.settings}
        return SelfTimed({name: functools.partial(run, own) for name, own in names.items()})

    def run(self, problem: Problem, program: str, setting: str, _start: list[Array]) -> Run:
        def output_for(iterations: float, tolerance: float, inner: int | None = None) -> str:
            fields = {"tensor": self.tensor, "k": problem.k, "threads": problem.threads}
            fields |= {"seed": problem.seed % 2**31, "iterations": int(iterations)}
            fields["inner"] = inner or problem.options.get("inner-iterations")
            fields["core"] = "x".join(map(str, problem.ranks))
            # Some programs refuse a tolerance of 0.
            fields["tolerance"] = repr(max(tolerance, 1e-300))
            words = [word.format(**fields) for word in shlex.split(f"{self.command} {setting}")]
            for name in filter(None, (self.factors, self.weights)):
                for earlier in problem.folder.glob(name.format(mode="*")):
                    earlier.unlink()
            return run_program([program, *words], problem)

        iterations = float(problem.options.get("iterations", 10))
        asked = iterations, float(problem.options.get("tolerance", 0))
        output = output_for(*asked)
        times, detail = self.times_in(output), ""
        while times is None:
            if (iterations := iterations * 10) > MOST_ITERATIONS:
                problem.decline("the tensor is too small for the program's own clock")
            times = self.times_in(output_for(iterations, 0))
            detail = f"timed_iterations={iterations:.0f}"
        if detail and self.factors:
            output = output_for(*asked)  # The longer run has replaced its files.
        fits = Printed.find(self.fit, output)
        packing = Printed.find(self.pack_time, output).numbers

        def likelihood_in(text: str) -> float | None:
            return next(reversed(Printed.find(self.log_likelihood, text).numbers), None)

        def model() -> Model:
            if not self.start:
                return self.saved_model(problem, output)
            first = likelihood_in(output_for(1, 0, 2)) if self.log_likelihood else None
            return Model(self.start(problem), first_log_likelihood=first)

        return Run(
            times,
            fits.numbers,
            fits.tick,
            model if self.factors or self.start else None,
            1000 * sum(packing) if packing else None,
            self.size_in(output),
            detail,
            likelihood_in(output),
        )

    def times_in(self, output: str) -> list[float] | None:
        """Returns None if they are too short for the digits that the program prints."""
        each = Printed.find(self.iteration_time or self.total_time, output)
        if self.iteration_line:
            count = len(Printed.find(self.iteration_line, output).numbers)
            whole = each.numbers[0]
            return [1000 * whole / count] if whole >= FEWEST_TICKS * each.tick else None
        total = Printed.find(self.total_time, output) if self.total_time else each
        if not all(0 <= seconds < np.inf for seconds in each.numbers + total.numbers):
            fail("it printed a time that cannot be", output)
        seconds = sum(total.numbers)
        if min(each.numbers) > 0 and statistics.median(each.numbers) >= FEWEST_TICKS * each.tick:
            # A step's total is dealt to the iterations by their length.
            share = seconds / sum(each.numbers)
            return [1000 * share * own for own in each.numbers] if share > 0 else None
        is_fine = seconds >= FEWEST_TICKS * total.tick and self.total_time
        return [1000 * seconds / len(each.numbers)] if is_fine else None

    def size_in(self, output: str) -> int | None:
        found = re.search(self.format_size, output) if self.format_size else None
        if not (size := found and re.fullmatch(r"(\d+\.?\d*) *([KMGT]?)i?B?", found[1])):
            return None
        return int(float(size[1]) * 1024 ** " KMGT".index(size[2] or " "))

    def saved_model(self, problem: Problem, output: str) -> Model:
        names = [str(self.factors).format(mode=mode + 1) for mode in problem.modes]
        try:
            factors = [np.loadtxt(problem.folder / name, ndmin=2) for name in names]
            if problem.op in ("ttmc", "tucker"):
                # A short mode's rank is its size, and any further columns are 0.
                factors = [factor[:, : len(factor)] for factor in factors]
            if not self.weights:
                return Model(factors, np.ones(max(problem.ranks)))
            return Model(factors, np.loadtxt(problem.folder / self.weights, ndmin=1))
        except (OSError, ValueError) as error:
            fail(f"its factors cannot be read: {error}".replace(f"{problem.folder}/", ""), output)
