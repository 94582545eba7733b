"""Has TACO's program print a kernel's C source, compiles that, and calls it."""

from __future__ import annotations

import ctypes
import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from spbench_host.problem import Failed, Problem
from spbench_host.program import find_program, run_program
from spbench_host.shared_arrays import Array

C_TYPES = {"float64": "double", "float32": "float"}

# The members of taco_tensor_t differ between TACO's versions, so C fills them in by name.
GLUE = """
void* new_tensor(int order, int32_t* sizes, uint8_t** levels, uint8_t* values) {
  taco_tensor_t* tensor = calloc(1, sizeof(taco_tensor_t) + order * sizeof(void*));
  tensor->order = order;
  tensor->dimensions = sizes;
  tensor->indices = (uint8_t***)(tensor + 1);
  for (int level = 0; level < order; ++level) tensor->indices[level] = levels + 2 * level;
  tensor->vals = values;
  return tensor;
}
void* values_of(taco_tensor_t* tensor) { return tensor->vals; }
"""
libraries_built = itertools.count()


@dataclasses.dataclass
class Expression:
    text: str  # Its tensors are y, then A, then the operands.
    operands: Sequence[str]
    formats: dict[str, str]
    schedule: str


class Tensor:
    """If it is sparse, `levels` has the positions and coordinates of each level but the first."""

    def __init__(
        self, library: Any, sizes: Sequence[int], values: Array | None, levels: Sequence[Array] = ()
    ) -> None:
        self.kept = values, levels
        self.sizes = (ctypes.c_int32 * len(sizes))(*sizes)
        self.levels = (ctypes.c_void_p * (2 * len(sizes)))(0, 0, *(a.ctypes.data for a in levels))
        address = ctypes.c_void_p(None if values is None else values.ctypes.data)
        self._as_parameter_ = ctypes.c_void_p(
            library.new_tensor(len(sizes), self.sizes, self.levels, address)
        )


def refuse_unfit(problem: Problem) -> None:
    find_program(problem)
    if problem.dtype.name not in C_TYPES:
        problem.decline("TACO runs in f64 and f32 here")
    if max(len(problem.values), (max(problem.shape) + 1) * problem.k) >= 2**31:
        problem.decline("TACO's positions have 32 bits, which is too few")


def build(problem: Problem, expression: Expression, openmp_schedule: str) -> Any:
    """The library has the functions `assemble` and `compute`."""
    stem = f"kernel{next(libraries_built)}"
    options = [f"-f={name}:{levels}" for name, levels in expression.formats.items()]
    options += [f"-t={n}:{C_TYPES[problem.dtype.name]}" for n in ("y", "A", *expression.operands)]
    options += [f"-s={expression.schedule}"] if expression.schedule else []
    with problem.phase("compile"):
        run_program(
            [find_program(problem), expression.text, *options, f"-write-source={stem}.c"], problem
        )
        source = problem.folder / f"{stem}.c"
        if not source.exists():
            raise Failed("the program wrote no source, as TACO's would")
        # This is what TACO's option -schedule chooses when it runs a kernel itself.
        text = source.read_text().replace("schedule(runtime)", f"schedule({openmp_schedule})")
        source.write_text(text + GLUE)
        compiler = [word for word in problem.compiler if not word.startswith("-std=")]
        # TACO itself compiles with -ffast-math.
        flags = ["-ffast-math", "-fopenmp", "-w", "-shared", "-fPIC", "-fvisibility=default"]
        run_program([*compiler, *flags, "-x", "c", f"{stem}.c", "-o", f"{stem}.so"], problem)
        library = ctypes.CDLL(str(problem.folder / f"{stem}.so"))
    library.new_tensor.restype = library.values_of.restype = ctypes.c_void_p
    return library


def assemble(
    problem: Problem, library: Any, tensors: list[Tensor], shape: tuple[int, ...]
) -> Array:
    """Returns the values that TACO has allocated for the first of the tensors."""
    with problem.phase("assemble"):
        library.assemble(*tensors)
    size = int(np.prod(shape)) * problem.dtype.itemsize
    memory = (ctypes.c_char * size).from_address(library.values_of(tensors[0]) or 0)
    return np.ndarray(shape, problem.dtype, memoryview(memory))


def fibre_tree(problem: Problem, modes: list[int]) -> tuple[Array, list[Array]]:
    """The values and the sparse levels of a tree whose first level is dense."""
    columns = [problem.coords[:, mode] for mode in modes]
    order = np.lexsort(columns[::-1])
    columns = [column[order] for column in columns]
    parents = np.searchsorted(columns[0], np.arange(problem.shape[modes[0]] + 1))
    starts_node = np.diff(columns[0], prepend=-1) != 0
    levels = []
    for column in columns[1:]:
        starts_node |= np.diff(column, prepend=-1) != 0
        nodes = np.flatnonzero(starts_node)
        levels += [np.searchsorted(nodes, parents).astype(np.int32), column[nodes].astype(np.int32)]
        parents = np.append(nodes, len(order))
    return problem.values[order], levels
