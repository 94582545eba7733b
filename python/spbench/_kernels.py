"""What is asked of a kernel, and the kernels that one prepared object has made."""

import copy
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NoReturn, TypeVar

from numpy.typing import DTypeLike

from spbench import _native
from spbench._arrays import TYPES, Dtype, type_name
from spbench._errors import InputError

Kernel = TypeVar("Kernel", bound=_native.Prepared)
# One for all the modes, or one for each.
Ranks = int | tuple[int, ...]


@dataclass(frozen=True)
class Request:
    """The options of `prepare`."""

    k: Ranks
    format: str
    threads: int | None
    dtype: DTypeLike | None
    format_parameters: Mapping[str, object] = field(default_factory=dict)
    col_modes: Sequence[int] = ()
    transpose: bool = False
    compact: str = "auto"

    def options_for(self, tensor: _native.Tensor) -> _native.Options:
        core = self.k if isinstance(self.k, tuple) else ()
        for k in core or (self.k,):
            require_count("k", k)
        if self.threads is not None:
            require_count("threads", self.threads)
        for name, word in (("format", self.format), ("compact", self.compact)):
            if not isinstance(word, str):
                raise TypeError(f'{name} takes a word such as "auto", not {word!r}')
        usual_type = "f64" if TYPES[tensor.dtype].kind == "i" else tensor.dtype
        return _native.options(
            1 if isinstance(self.k, tuple) else self.k,
            core,
            self.format,
            self.threads or 0,
            type_name(usual_type if self.dtype is None else self.dtype),
            {name: str(value) for name, value in self.format_parameters.items()},
            self.col_modes,
            self.transpose,
            self.compact,
        )


def ranks_for(shape: Sequence[int], given: int | Sequence[int]) -> tuple[int, ...]:
    """A rank for each mode, which is at most its size."""
    ranks = tuple(given) if isinstance(given, Iterable) else (given,) * len(shape)
    if len(ranks) != len(shape):
        raise InputError(f"there are {len(ranks)} ranks, but the tensor has {len(shape)} modes")
    for rank in ranks:
        require_count("a rank", rank)
    return tuple(min(int(rank), max(size, 1)) for rank, size in zip(ranks, shape, strict=True))


def require_count(name: str, count: Any) -> None:
    if not 1 <= operator.index(count) < 2**31:
        raise InputError(f"{name} must be from 1 to 2**31 - 1, not {count}")


class Kernels(Generic[Kernel]):
    """A kernel is compiled for one width and one type, so others are made when a call needs them.

    `value_type` is the type that the tensor brings to a product.
    """

    def __init__(
        self,
        prepare: Callable[[_native.Tensor, _native.Options], Kernel],
        tensor: _native.Tensor,
        value_type: Dtype,
        request: Request,
    ) -> None:
        self._prepare, self._tensor, self._request = prepare, tensor, request
        self.first = self._make(request)
        self.dtype = TYPES[self.first.dtype]
        self.value_type = value_type if request.dtype is None else self.dtype
        self.has_given_type = request.dtype is not None
        self._made = {(request.k, self.dtype, request.transpose): self.first}
        self._first_by_transpose = {request.transpose: self.first}

    def get(self, k: Ranks, dtype: Dtype, transpose: bool = False) -> Kernel:
        # Two threads may make the same kernel. A lock would stay held in a forked child.
        if (key := (k, dtype, transpose)) not in self._made:
            kernel = self._make_another(
                replace(self._request, k=k, dtype=dtype, transpose=transpose)
            )
            self._first_by_transpose.setdefault(transpose, kernel)
            self._made.setdefault(key, kernel)
        return self._made[key]

    def moved_to(
        self, tensor: _native.Tensor, move: Callable[[Kernel, _native.Tensor], Kernel]
    ) -> "Kernels[Kernel]":
        """The kernels that have been made so far, for another tensor."""
        moved = copy.copy(self)
        moved._tensor = tensor
        moved._made = {key: move(kernel, tensor) for key, kernel in list(self._made.items())}
        moved._first_by_transpose = {}
        for (_, _, transpose), kernel in moved._made.items():
            moved._first_by_transpose.setdefault(transpose, kernel)
        moved.first = moved._first_by_transpose[self._request.transpose]
        return moved

    def _make(self, request: Request) -> Kernel:
        return self._prepare(self._tensor, request.options_for(self._tensor))

    def _make_another(self, request: Request) -> Kernel:
        # The formats are timed once for the matrix, and once for its transpose.
        chosen = self._first_by_transpose.get(request.transpose)
        try:
            if chosen is None:
                return self._make(request)
            return self._make(replace(request, format=chosen.variant, threads=chosen.threads))
        except InputError:
            # Not every kernel serves every width, type and shape.
            return self._make(replace(request, format="auto", format_parameters={}))


class Prepared:
    """What `prepare` has chosen: `format`, `variant`, `detail`, `threads`, `k` and `dtype`."""

    def __init__(self, native: _native.Prepared, shape: Sequence[int]) -> None:
        self.shape: tuple[int, ...] = tuple(shape)
        self.format: str = native.format
        self.variant: str = native.variant
        self.detail: str = native.detail
        self.threads: int = native.threads
        self.k: int = native.k
        self.dtype: Dtype = TYPES[native.dtype]

    def __reduce__(self) -> NoReturn:
        raise TypeError("a prepared operation cannot be pickled; prepare it in each process")

    def __repr__(self) -> str:
        return (
            f"<spbench.{type(self).__name__} of shape {self.shape}: k={self.k} dtype={self.dtype} "
            f"format={self.format} threads={self.threads}>"
        )
