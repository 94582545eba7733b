"""What cp, cp_apr and tucker have in common."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import DTypeLike

from spbench import _native
from spbench._arrays import TYPES, Array, contiguous
from spbench._errors import InputError
from spbench._kernels import Prepared, Ranks, Request, require_count
from spbench._tensor import to_native


class PreparedDecomposition(Prepared):
    """A tensor that is packed for one decomposition, at the `ranks` of its modes."""

    _prepare: ClassVar[Callable[[_native.Tensor, _native.Options], _native.PreparedCp]]

    def __init__(self, tensor: _native.Tensor, request: Request) -> None:
        self._native = type(self)._prepare(tensor, request.options_for(tensor))
        super().__init__(self._native, self._native.shape)
        self.ranks = tuple(self._native.ranks)


@dataclass(frozen=True)
class Job:
    """The options of one call."""

    iterations: int
    tolerance: float
    seed: int
    restarts: int
    format: str | None
    threads: int | None
    dtype: DTypeLike | None
    nonnegative: bool = False
    inner_iterations: int = 1

    def __post_init__(self) -> None:
        if not 1 <= operator.index(self.iterations) < 2**31 or not self.tolerance >= 0:
            raise InputError("iterations must be from 1 to 2**31 - 1, and tolerance 0 or more")
        if not 0 <= operator.index(self.seed) < 2**64:
            raise InputError("seed must be from 0 to 2**64 - 1")
        require_count("restarts", self.restarts)
        require_count("inner_iterations", self.inner_iterations)

    def source_of(
        self, tensor: Any, kind: type[PreparedDecomposition]
    ) -> PreparedDecomposition | _native.Tensor:
        if isinstance(tensor, Prepared) and not isinstance(tensor, kind):
            raise TypeError(f"it takes a tensor or a {kind.__name__}, and not {tensor}")
        return tensor if isinstance(tensor, kind) else to_native(tensor)

    def run(
        self,
        source: PreparedDecomposition | _native.Tensor,
        kind: type[PreparedDecomposition],
        ranks: Ranks,
        start: Sequence[Array],
    ) -> tuple[Array, list[Array], float, Array, float | None]:
        """Returns the weights or the core, the factors, the fit, the history and the likelihood."""
        if not isinstance(source, PreparedDecomposition):
            format = "slim" if self.format is None else self.format
            source = kind(source, Request(ranks, format, self.threads, self.dtype))
        elif ranks not in (source.k, source.ranks) or any(
            one is not None for one in (self.format, self.threads, self.dtype)
        ):
            raise InputError(f"the rank, format, threads and dtype are settled in {source}")
        scales, flat, fit, history, likelihood = source._native.decompose(
            self.iterations,
            self.tolerance,
            [contiguous(factor, TYPES["f64"]) for factor in start],
            self.seed,
            self.restarts,
            bool(self.nonnegative),
            self.inner_iterations,
        )
        factors = [one.reshape(-1, rank) for one, rank in zip(flat, source.ranks, strict=True)]
        return scales, factors, fit, history, likelihood


def refuse_named_start(init: Any) -> None:
    if isinstance(init, str):
        raise TypeError("init takes the starting factors; leave it out for random ones")
