import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from spbench import _native
from spbench._arrays import TYPES, Array, contiguous
from spbench._errors import InputError
from spbench._factors import read_model
from spbench._kernels import Prepared, Request, require_count
from spbench._tensor import to_native


@dataclass(frozen=True, eq=False)
class Model:
    """A CP model: the sum over r of `weights[r]` times the outer product of the factors' columns r.

    The weights descend, and each column has norm 1. `fit` is 1 - |tensor - model| / |tensor| in
    the Frobenius norm, after so many `iterations`. `history` has the fit after each.
    """

    weights: Array
    factors: list[Array]
    fit: float
    iterations: int
    history: Array = field(default_factory=lambda: np.empty(0))

    def __repr__(self) -> str:
        shape = tuple(map(len, self.factors))
        return f"<spbench.Model of shape {shape} and rank {len(self.weights)}: fit={self.fit:.6f}>"

    def to_pyttb(self) -> Any:
        """Returns a `pyttb.ktensor`."""
        import pyttb

        return pyttb.ktensor(self.factors, self.weights)


class PreparedCp(Prepared):
    """A tensor that is packed for `spbench.cp` at the rank `k`."""

    def __init__(self, tensor: _native.Tensor, options: _native.Options) -> None:
        self._options = options
        self._native = _native.prepare_cp(tensor, options)
        super().__init__(self._native, self._native.shape)


def starting_factors(init: Any, shape: Sequence[int], rank: int) -> list[Array]:
    """The first factor takes the model's weights."""
    if isinstance(init, str):
        raise TypeError("init takes the starting factors; leave it out for random ones")
    weights, factors = read_model("init", init, shape, rank)
    if weights is not None:
        factors[0] = factors[0] * weights
    return [contiguous(factor, TYPES["f64"]) for factor in factors.values()]


def cp(
    tensor: Any,
    rank: int | None = None,
    iterations: int = 10,
    init: Any = None,
    *,
    tolerance: float = 0,
    seed: int = 1,
    restarts: int = 1,
    format: str | None = None,
    threads: int | None = None,
    dtype: DTypeLike | None = None,
) -> Model:
    """Decomposes a tensor by alternating least squares.

    It stops after `iterations`, or once an iteration changes the fit by less than `tolerance`.
    `init` is a list of starting factors, or a CP model of spbench, pyttb or TensorLy. Without it,
    the factors start at random from `seed`, and are non-negative if the tensor is. With `restarts`,
    it tries that many starts and returns the best fit.

    The rank is 16 by default, and the other options are those of `prepare`. To pack a tensor once
    for several calls, pass `prepare(tensor, op="cp", k=rank)` as the tensor.
    """
    if not 1 <= operator.index(iterations) < 2**31 or not tolerance >= 0:
        raise InputError("iterations must be from 1 to 2**31 - 1, and tolerance 0 or more")
    if not 0 <= operator.index(seed) < 2**64:
        raise InputError("seed must be from 0 to 2**64 - 1")
    require_count("restarts", restarts)
    native: _native.Tensor | _native.PreparedCp
    if isinstance(tensor, PreparedCp):
        if rank not in (None, tensor.k) or any(one is not None for one in (format, threads, dtype)):
            raise InputError(f"the rank, format, threads and dtype are settled in {tensor}")
        native, options, rank = tensor._native, tensor._options, tensor.k
    else:
        rank = 16 if rank is None else rank
        require_count("rank", rank)
        native = to_native(tensor)
        options = Request(rank, "slim" if format is None else format, threads, dtype).options_for(
            native
        )
    start = [] if init is None else starting_factors(init, native.shape, rank)
    weights, factors, fit, history = _native.cp(
        native, options, iterations, tolerance, start, seed, restarts
    )
    return Model(weights, [one.reshape(-1, rank) for one in factors], fit, len(history), history)
