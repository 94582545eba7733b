import operator
from collections.abc import Iterable, Sequence
from typing import Any

from spbench import _native
from spbench._errors import InputError
from spbench._kernels import require_count
from spbench._tensor import LoadedTensor, Tensor, to_native

Modes = int | Sequence[int]


def as_modes(given: Modes, order: int) -> list[int]:
    modes = [operator.index(mode) for mode in (given if isinstance(given, Iterable) else [given])]
    for mode in modes:
        if not -order <= mode < order:
            raise InputError(f"there is no mode {mode}; the tensor has modes 0 to {order - 1}")
    return [mode % order for mode in modes]


def contract(
    a: Any,
    b: Any,
    modes: int | tuple[Modes, Modes],
    *,
    format: str = "auto",
    threads: int | None = None,
) -> Tensor:
    """The product of two sparse tensors, whose modes are paired as in `numpy.tensordot`.

    `contract(a, b, 1)` is a matrix product, and `contract(a, b, ([0, 2], [2, 0]))` sums over two
    pairs of modes. The result has the other modes of `a` and then those of `b`, or the shape (1,)
    if none is left. A sum that cancels stays as a stored 0.
    """
    first = to_native(a)
    second = first if b is a else to_native(b)
    if threads is not None:
        require_count("threads", threads)
    if not isinstance(modes, Iterable):
        if operator.index(modes) < 0:
            raise InputError(f"the number of modes to sum over cannot be {modes}")
        modes = range(-modes, 0), range(modes)
    if len(modes) != 2:
        raise InputError("modes must be a number, or a pair with the modes of each tensor")
    own, other = as_modes(modes[0], len(first.shape)), as_modes(modes[1], len(second.shape))
    return LoadedTensor(_native.contract(first, own, second, other, format, threads or 0))
