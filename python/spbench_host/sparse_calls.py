"""Times the calls of a kernel whose result is a sparse matrix."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

from spbench_host.calls import Caller, deliver, finished
from spbench_host.problem import Failed, Problem
from spbench_host.shared_arrays import Array


def csr_arrays(result: Any) -> tuple[Any, ...]:
    """Converting another format would sort its rows outside the clock."""
    if getattr(result, "is_sparse_csr", False):
        result = result.detach().cpu()
        return result.crow_indices(), result.col_indices(), result.values()
    if getattr(result, "format", None) == "csr":
        return result.indptr, result.indices, result.data
    if isinstance(result, tuple) and len(result) == 3:
        return result
    raise Failed(
        "its call must return CSR, as SciPy's, torch's or a tuple (row_offsets, column_indices, "
        f"values), and not a {type(result).__name__}"
    )


class SparseCaller(Caller):
    def __init__(self, call: Callable[..., Any], problem: Problem) -> None:
        super().__init__(call, problem)
        self.result: Any = None
        self.keeps_structure = bool(problem.options["reuse-structure"])
        if self.keeps_structure:
            if not hasattr(call, "update"):
                problem.decline("it cannot reuse the result's structure")
            with problem.phase("assemble"):
                self.result = finished(call())

    def time_ms(self, repeats: int = 1) -> float:
        call: Any = self.call
        if self.keeps_structure:
            # So that an update that leaves a value out shows.
            csr_arrays(self.result)[2][:] = 12345
        start = perf_counter()
        for _ in range(repeats):
            if self.keeps_structure:
                finished(call.update(self.result))
            else:
                self.result = None  # So that the next call can use its memory.
                self.result = finished(call())
        return 1000 * (perf_counter() - start)

    def count_entries(self) -> int:
        offsets, columns, values = map(np.asarray, csr_arrays(self.result))
        rows = self.problem.shape[0]
        if offsets.shape != (rows + 1,):
            raise Failed(f"its result has {offsets.size} row offsets, but needs {rows + 1}")
        if not 0 <= offsets[-1] <= min(columns.size, values.size):
            raise Failed("its result's last row offset is past the end of its columns or values")
        return int(offsets[-1])

    def deliver(self, targets: list[Array]) -> None:
        offsets, columns, values = map(np.asarray, csr_arrays(self.result))
        count = len(targets[2])
        if columns.dtype.itemsize > 4:
            # A column that is out of range must stay so in 32 bits.
            columns = np.minimum(columns.view(np.uint64), 2**31 - 1)
        for array, target in zip((offsets, columns[:count], values[:count]), targets, strict=True):
            deliver(array, target, self.problem)
