from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import DTypeLike

from spbench import _native
from spbench._arrays import Array, require_shape
from spbench._decomposition import Job, PreparedDecomposition, refuse_named_start
from spbench._factors import read_tucker_factors
from spbench._kernels import ranks_for


@dataclass(frozen=True, eq=False)
class TuckerModel:
    """The `core` times each mode's factor, whose columns are orthonormal.

    `fit` is 1 - |tensor - model| / |tensor| in the Frobenius norm, after so many `iterations`.
    `history` has the fit after each.
    """

    core: Array
    factors: list[Array]
    fit: float
    iterations: int
    history: Array

    def __repr__(self) -> str:
        shape, ranks = tuple(map(len, self.factors)), self.core.shape
        return f"<spbench.TuckerModel of shape {shape} and ranks {ranks}: fit={self.fit:.6f}>"

    def to_pyttb(self) -> Any:
        """Returns a `pyttb.ttensor`."""
        import pyttb

        return pyttb.ttensor(pyttb.tensor(self.core), self.factors)


class PreparedTucker(PreparedDecomposition):
    """A tensor that is packed for `spbench.tucker` at its `ranks`."""

    _prepare = _native.prepare_tucker


def starting_factors(init: Any, shape: Sequence[int], ranks: Sequence[int]) -> list[Array]:
    refuse_named_start(init)
    factors = read_tucker_factors("init", init, shape)
    for mode, (size, rank) in enumerate(zip(shape, ranks, strict=True)):
        # The rank that was asked for may have been above the mode's size.
        factors[mode] = factors[mode][:, :size]
        require_shape(f"factor {mode}", factors[mode], (size, rank))
    return list(factors.values())


def tucker(
    tensor: Any,
    ranks: int | Sequence[int] | None = None,
    iterations: int = 10,
    init: Any = None,
    *,
    tolerance: float = 0,
    seed: int = 1,
    restarts: int = 1,
    format: str | None = None,
    threads: int | None = None,
    dtype: DTypeLike | None = None,
) -> TuckerModel:
    """Decomposes a tensor by higher-order orthogonal iteration.

    `ranks` is the core's shape, or one number for all the modes, and 10 by default. A mode's size
    takes the place of a rank that is above it. `init` is a list of starting factors, or a Tucker
    model of spbench, pyttb or TensorLy. All else is as for `cp`, with
    `prepare(tensor, op="tucker", k=ranks)` for several calls.
    """
    job = Job(iterations, tolerance, seed, restarts, format, threads, dtype)
    source = job.source_of(tensor, PreparedTucker)
    shape = ranks_for(source.shape, getattr(source, "ranks", 10) if ranks is None else ranks)
    start = [] if init is None else starting_factors(init, source.shape, shape)
    core, factors, fit, history, _ = job.run(source, PreparedTucker, shape, start)
    return TuckerModel(core.reshape(shape), factors, fit, len(history), history)
