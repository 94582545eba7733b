from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from spbench import _native
from spbench._arrays import Array
from spbench._decomposition import Job, PreparedDecomposition, refuse_named_start
from spbench._factors import read_model
from spbench._kernels import require_count


@dataclass(frozen=True, eq=False)
class Model:
    """A CP model: the sum over r of `weights[r]` times the outer product of the factors' columns r.

    The weights descend, and each column has norm 1. `fit` is 1 - |tensor - model| / |tensor| in
    the Frobenius norm, after so many `iterations`. `history` has the fit after each.

    From `cp_apr`, each column adds up to 1 instead, and `history` has the `log_likelihood`.
    """

    weights: Array
    factors: list[Array]
    fit: float
    iterations: int
    history: Array = field(default_factory=lambda: np.empty(0))
    log_likelihood: float | None = None

    def __repr__(self) -> str:
        shape = tuple(map(len, self.factors))
        return f"<spbench.Model of shape {shape} and rank {len(self.weights)}: fit={self.fit:.6f}>"

    def to_pyttb(self) -> Any:
        """Returns a `pyttb.ktensor`."""
        import pyttb

        return pyttb.ktensor(self.factors, self.weights)


class PreparedCp(PreparedDecomposition):
    """A tensor that is packed for `spbench.cp` at the rank `k`."""

    _prepare = _native.prepare_cp


class PreparedCpApr(PreparedDecomposition):
    """A tensor that is packed for `spbench.cp_apr` at the rank `k`."""

    _prepare = _native.prepare_cp_apr


def starting_factors(init: Any, shape: Sequence[int], rank: int) -> list[Array]:
    """The first factor takes the model's weights."""
    refuse_named_start(init)
    weights, factors = read_model("init", init, shape, rank)
    if weights is not None:
        factors[0] = factors[0] * weights
    return list(factors.values())


def decompose(
    job: Job, kind: type[PreparedDecomposition], tensor: Any, rank: int | None, init: Any
) -> Model:
    source = job.source_of(tensor, kind)
    rank = getattr(source, "k", 16) if rank is None else rank
    require_count("rank", rank)
    start = [] if init is None else starting_factors(init, source.shape, rank)
    weights, factors, fit, history, likelihood = job.run(source, kind, rank, start)
    return Model(weights, factors, fit, len(history), history, likelihood)


def cp(
    tensor: Any,
    rank: int | None = None,
    iterations: int = 10,
    init: Any = None,
    *,
    tolerance: float = 0,
    seed: int = 1,
    restarts: int = 1,
    nonnegative: bool = False,
    format: str | None = None,
    threads: int | None = None,
    dtype: DTypeLike | None = None,
) -> Model:
    """Decomposes a tensor by alternating least squares.

    It stops after `iterations`, or once an iteration changes the fit by less than `tolerance`.
    `init` is a list of starting factors, or a CP model of spbench, pyttb or TensorLy. Without it,
    the factors start at random from `seed`, and are non-negative if the tensor is. With `restarts`,
    it tries that many starts and returns the best fit. `nonnegative` keeps the factors at 0 or
    above, by HALS.

    The rank is 16 by default, and the other options are those of `prepare`. To pack a tensor once
    for several calls, pass `prepare(tensor, op="cp", k=rank)` as the tensor.
    """
    job = Job(iterations, tolerance, seed, restarts, format, threads, dtype, nonnegative)
    return decompose(job, PreparedCp, tensor, rank, init)


def cp_apr(
    tensor: Any,
    rank: int | None = None,
    iterations: int = 10,
    init: Any = None,
    *,
    inner_iterations: int = 10,
    tolerance: float = 0,
    seed: int = 1,
    restarts: int = 1,
    format: str | None = None,
    threads: int | None = None,
    dtype: DTypeLike | None = None,
) -> Model:
    """Decomposes a tensor of counts by Poisson likelihood, with multiplicative updates.

    An iteration updates each mode up to `inner_iterations` times. Both loops stop once the KKT
    conditions hold to within `tolerance`. Neither the tensor nor `init` may have a negative value.
    All else is as for `cp`, with `prepare(tensor, op="cp-apr", k=rank)` for several calls.
    """
    job = Job(
        iterations, tolerance, seed, restarts, format, threads, dtype, False, inner_iterations
    )
    return decompose(job, PreparedCpApr, tensor, rank, init)
