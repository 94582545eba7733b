import operator
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NoReturn, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from spbench import _native
from spbench._arrays import TYPES, Array, as_operand, as_output, require_shape, type_name
from spbench._errors import InputError
from spbench._tensor import to_native


class Prepared:
    """What `prepare` has chosen: `format`, `variant`, `detail`, `threads`, `k` and `dtype`."""

    def __init__(self, native: _native.Prepared, shape: Sequence[int]) -> None:
        self.shape: tuple[int, ...] = tuple(shape)
        self.format: str = native.format
        self.variant: str = native.variant
        self.detail: str = native.detail
        self.threads: int = native.threads
        self.k: int = native.k
        self.dtype: np.dtype[Any] = TYPES[native.dtype]

    def __reduce__(self) -> NoReturn:
        raise TypeError("a prepared operation cannot be pickled; prepare it in each process")

    def __repr__(self) -> str:
        return (
            f"<spbench.{type(self).__name__} of shape {self.shape}: k={self.k} dtype={self.dtype} "
            f"format={self.format} threads={self.threads}>"
        )


class PreparedMatrix(Prepared):
    """A packed matrix with its kernel. SciPy's solvers take it in place of a matrix."""

    def __init__(self, make: Callable[[bool], _native.PreparedMatrix], transpose: bool) -> None:
        self._make, self._is_transposed = make, transpose
        self._native = make(transpose)
        super().__init__(self._native, (self._native.rows, self._native.cols))
        self.row_modes: tuple[int, ...] = tuple(self._native.row_modes)
        self.col_modes: tuple[int, ...] = tuple(self._native.col_modes)

    @cached_property
    def row_coords(self) -> Array:
        """For each stored row, its coordinates in the tensor's `row_modes`."""
        return self._native.row_coords().reshape(self.shape[0], len(self.row_modes))

    @cached_property
    def col_coords(self) -> Array:
        """For each stored column, its coordinates in the tensor's `col_modes`."""
        return self._native.col_coords().reshape(self.shape[1], len(self.col_modes))

    @cached_property
    def H(self) -> "PreparedMatrix":
        """The conjugate transpose, which is prepared when it is first used."""
        return PreparedMatrix(self._make, not self._is_transposed)

    def apply(self, x: ArrayLike, out: Array | None = None) -> Array:
        """Returns the matrix times x, which has k columns, or is a vector if k is 1."""
        x = as_operand("x", x, self.dtype)
        rows, cols = self.shape
        width = () if self.k == 1 and x.ndim != 2 else (self.k,)
        if x.ndim == 2 and x.shape[0] == cols and x.shape[1] != self.k:
            raise InputError(f"x has {x.shape[1]} columns, but the matrix has k={self.k}; pass k")
        require_shape("x", x, (cols, *width))
        out = as_output(out, (rows, *width), self.dtype)
        self._native.apply(x, out)
        return out

    def __matmul__(self, x: ArrayLike) -> Array:
        return self.apply(x)

    matvec = __matmul__

    def rmatvec(self, x: ArrayLike) -> Array:
        return self.H.apply(x)


class PreparedMttkrp(Prepared):
    """A packed tensor with its kernel for MTTKRP."""

    def __init__(self, native: _native.PreparedMttkrp) -> None:
        super().__init__(native, native.shape)
        self._native = native

    def apply(
        self, factors: Sequence[ArrayLike | None], mode: int, out: Array | None = None
    ) -> Array:
        """As `spbench.mttkrp`. `out` may be the factor of `mode` itself."""
        arrays = checked_factors(factors, self.shape, self.k, self.dtype, mode)
        out = as_output(out, (self.shape[mode], self.k), self.dtype)
        self._native.apply(arrays, mode, out)
        return out


def require_factor_count(factors: Sequence[object], order: int, mode: int | None = None) -> None:
    if len(factors) != order:
        raise InputError(f"there are {len(factors)} factors, but the tensor has {order} modes")
    if mode is not None and not 0 <= operator.index(mode) < order:
        raise InputError(f"there is no mode {mode}; the tensor has modes 0 to {order - 1}")


def checked_factors(
    factors: Sequence[Any], shape: Sequence[int], k: int, dtype: np.dtype[Any], unread: int | None
) -> list[Array]:
    require_factor_count(factors, len(shape), unread)
    arrays = [np.empty(0, dtype)] * len(shape)
    for mode, size in enumerate(shape):
        if mode != unread:
            arrays[mode] = as_operand(f"factor {mode}", factors[mode], dtype)
            require_shape(f"factor {mode}", arrays[mode], (size, k))
    return arrays


def kernel_options(
    tensor: _native.Tensor,
    k: int,
    format: str,
    threads: int | None,
    dtype: DTypeLike | None,
    format_parameters: Mapping[str, object] | None = None,
    col_modes: Sequence[int] = (),
    transpose: bool = False,
    compact: str = "auto",
) -> _native.Options:
    for name, count in (("k, or the rank,", k), ("threads", 1 if threads is None else threads)):
        if not 1 <= operator.index(count) < 2**31:
            raise InputError(f"{name} must be from 1 to 2**31 - 1, not {count}")
    for name, word in (("format", format), ("compact", compact)):
        if not isinstance(word, str):
            raise TypeError(f'{name} takes a word such as "auto", not {word!r}')
    if dtype is None:
        dtype = "f64" if TYPES[tensor.dtype].kind == "i" else tensor.dtype
    parameters = {name: str(value) for name, value in (format_parameters or {}).items()}
    return _native.options(
        k, format, threads or 0, type_name(dtype), parameters, col_modes, transpose, compact
    )


@overload
def prepare(
    matrix: Any,
    k: int = 1,
    format: str = "auto",
    threads: int | None = None,
    *,
    op: Literal["spmv", "spmm"] | None = None,
    dtype: DTypeLike | None = None,
    format_parameters: Mapping[str, object] | None = None,
    col_modes: Sequence[int] = (),
    transpose: bool = False,
    compact: str = "auto",
) -> PreparedMatrix: ...
@overload
def prepare(
    matrix: Any,
    k: int = 1,
    format: str = "auto",
    threads: int | None = None,
    *,
    op: Literal["mttkrp"],
    dtype: DTypeLike | None = None,
    format_parameters: Mapping[str, object] | None = None,
) -> PreparedMttkrp: ...
def prepare(
    matrix: Any,
    k: int = 1,
    format: str = "auto",
    threads: int | None = None,
    *,
    op: str | None = None,
    dtype: DTypeLike | None = None,
    format_parameters: Mapping[str, object] | None = None,
    col_modes: Sequence[int] = (),
    transpose: bool = False,
    compact: str = "auto",
) -> PreparedMatrix | PreparedMttkrp:
    """Packs a SciPy sparse matrix or a tensor, compiles its kernel and checks it, for many calls.

    k: the columns of the dense operand, or of each factor for `op="mttkrp"`.
    format: a format such as "slim", or a variant such as "merge". "auto" times the usual formats
        briefly, and takes the fastest.
    threads: by default one for each physical core.
    dtype: by default that of the values, or float64 if they are integers.
    format_parameters: the format's own options, as in {"bsr-block": "4x4"}.
    col_modes: the tensor's modes that form the column; by default the last.
    transpose: multiply by the conjugate transpose.
    compact: "always" or "never" drop or keep a tensor's empty rows and columns. "auto" drops them
        on a side that is longer than the number of entries, but never of a SciPy matrix.
    """
    if op not in (None, "spmv", "spmm", "mttkrp"):
        raise InputError(f"op must be spmv, spmm or mttkrp, not {op!r}")
    if op == "spmv" and k != 1:
        raise InputError("spmv has k=1; spmm takes more columns")
    tensor = to_native(matrix)
    modes, parameters = list(col_modes), dict(format_parameters or {})

    def options(transposed: bool) -> _native.Options:
        return kernel_options(
            tensor, k, format, threads, dtype, parameters, modes, bool(transposed), compact
        )

    if op == "mttkrp":
        return PreparedMttkrp(_native.prepare_mttkrp(tensor, options(transpose), None))
    return PreparedMatrix(lambda flipped: _native.prepare(tensor, options(flipped)), transpose)


def mttkrp(
    tensor: Any,
    factors: Sequence[ArrayLike | None],
    mode: int = 0,
    *,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """The matricized tensor times the Khatri-Rao product of the factors of the other modes.

    Factor m has a row for each index of mode m. That of `mode` is not read, and may be None. Each
    call packs the tensor again, so for several calls pass `prepare(tensor, op="mttkrp", k=rank)`.
    """
    factors = getattr(factors, "factor_matrices", factors)
    if isinstance(tensor, PreparedMttkrp):
        return tensor.apply(factors, mode, out)
    native = to_native(tensor)
    require_factor_count(factors, len(native.shape), mode)
    others = [np.asarray(factor) for other, factor in enumerate(factors) if other != mode]
    if not others or others[0].ndim != 2:
        raise InputError("mttkrp needs 2 modes or more, and factors that are 2-dimensional arrays")
    k = others[0].shape[1]
    dtype = "f32" if all(factor.dtype == np.float32 for factor in others) else "f64"
    arrays = checked_factors(factors, native.shape, k, TYPES[dtype], mode)
    # One call cannot repay a format that takes longer to pack.
    options = kernel_options(native, k, "coo", threads, dtype)
    return PreparedMttkrp(_native.prepare_mttkrp(native, options, mode)).apply(arrays, mode, out)
