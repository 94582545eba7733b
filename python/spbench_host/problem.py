"""What a kernel's function is given. docs/plugins.md is its manual."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from spbench_host.shared_arrays import Array, view


class Declined(Exception):
    """The case is skipped, with this reason."""


class Failed(Exception):
    """The case fails, with this reason and no traceback."""


@dataclass
class Setup:
    """What one way of preparing a kernel took and made."""

    ms: dict[str, float] = field(default_factory=dict)
    detail: str = ""
    format_bytes: int | None = None


def as_value(text: str) -> int | float | str:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            number: int | float = kind(text)
            return number
    return text


class Problem:
    # A matrix's arrays, as CSR has them.
    row_offsets: Array
    column_indices: Array
    # A tensor's, with a row for each entry.
    coords: Array
    values: Array
    # The second matrix of spgemm.
    other_row_offsets: Array
    other_column_indices: Array
    other_values: Array

    def __init__(
        self, facts: dict[str, Any], cpus: list[list[int]], program: str, folder: str
    ) -> None:
        for name, described in facts["arrays"].items():
            setattr(self, name, view(described))
        self.op: str = facts["op"]
        self.shape: tuple[int, ...] = tuple(facts["shape"])
        self.other_shape: tuple[int, int] = self.shape[-1], facts["other_columns"]
        self.expected_entries = int(facts["expected_entries"])
        self.k: int = facts["k"]
        self.ranks: tuple[int, ...] = tuple(facts["ranks"])
        self.modes: list[int] = facts["modes"]
        self.dtype: np.dtype[Any] = self.values.dtype
        self.threads = len(cpus)
        self.cpus = cpus
        self.params = {name: as_value(text) for name, text in facts["params"].items()}
        self.options = {name: as_value(text) for name, text in facts["options"].items()}
        self.seed: int = facts["seed"]
        self.available_bytes: int = facts["available_bytes"]
        self.compiler: list[str] = facts["compiler"]
        self.program = program
        self.folder = Path(folder)
        self.detail = ""
        self.format_bytes: int | None = None
        self._ms: dict[str, float] = {}

    @functools.cached_property
    def matrix(self) -> Any:
        with self.phase("untimed"):
            from scipy.sparse import csr_array
        if hasattr(self, "coords"):
            raise Failed(f"{self.op} has a tensor, so use problem.coords and problem.values")
        return csr_array((self.values, self.column_indices, self.row_offsets), self.shape)

    @functools.cached_property
    def other(self) -> Any:
        arrays = self.other_values, self.other_column_indices, self.other_row_offsets
        return type(self.matrix)(arrays, self.other_shape)

    def decline(self, reason: str) -> NoReturn:
        raise Declined(reason)

    def require_room(self, needed_bytes: int, subject: str) -> None:
        if needed_bytes > self.available_bytes:
            self.decline(f"{subject} would take {needed_bytes / 2**30:,.1f} GiB")

    @contextlib.contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """Counts the block's time as "compile", "assemble" or "untimed", and not as packing."""
        if name not in ("pack", "compile", "assemble", "untimed"):
            raise ValueError(f"the phases are pack, compile, assemble and untimed, and not {name}")
        start, earlier = time.perf_counter(), sum(self._ms.values())
        try:
            yield
        finally:
            nested = sum(self._ms.values()) - earlier
            own = 1000 * (time.perf_counter() - start) - nested
            self._ms[name] = self._ms.get(name, 0) + own

    def _setup(self) -> Setup:
        size = self.format_bytes
        return Setup(dict(self._ms), str(self.detail), None if size is None else int(size))

    def _return_to(self, setup: Setup) -> None:
        self._ms, self.detail, self.format_bytes = dict(setup.ms), setup.detail, setup.format_bytes
