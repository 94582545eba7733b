"""A prepared matrix, as a SciPy LinearOperator."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from spbench import _native
from spbench._arrays import (
    TYPES,
    Array,
    Dtype,
    aligned_array,
    as_numbers,
    as_output,
    contiguous,
    product_type,
    require_shape,
)
from spbench._errors import InputError
from spbench._kernels import Kernels, Prepared
from spbench._result_pool import ResultPool
from spbench._tensor import to_native, value_type

try:
    from scipy.sparse.linalg import LinearOperator
except ImportError:
    if not TYPE_CHECKING:

        class LinearOperator:
            """SciPy is optional, and products need nothing of it."""

            def __init__(self, dtype: Dtype, shape: tuple[int, ...]) -> None: ...


# Each width costs a packed copy of the matrix, so any number of columns is cut into these.
NARROW_BLOCK, WIDE_BLOCK = 4, 16


class PreparedMatrix(Prepared, LinearOperator):  # type: ignore[misc]
    """A packed matrix with its kernel. It is a `scipy.sparse.linalg.LinearOperator`."""

    def __init__(
        self, kernels: Kernels[_native.PreparedMatrix], transpose: bool, conjugate: bool = False
    ) -> None:
        # A kernel's transpose is the conjugate one, and `conjugate` comes on top of that.
        self._kernels, self._is_transposed, self._is_conjugated = kernels, transpose, conjugate
        self._native = kernels.get(kernels.first.k, kernels.dtype, transpose)
        Prepared.__init__(self, self._native, (self._native.rows, self._native.cols))
        LinearOperator.__init__(self, self.dtype, self.shape)
        self._results = ResultPool()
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
        return PreparedMatrix(self._kernels, not self._is_transposed, self._is_conjugated)

    @cached_property
    def T(self) -> "PreparedMatrix":
        """The transpose, which shares its kernels with `H`."""
        if self.dtype.kind != "c":
            return self.H
        return PreparedMatrix(self._kernels, not self._is_transposed, not self._is_conjugated)

    def apply(self, x: ArrayLike, out: Array | None = None) -> Array:
        """Returns the matrix times x, which is a vector or has any number of columns.

        The result has the type that SciPy's would. `out` has that type, or the prepared one.
        """
        x = as_numbers("x", x)
        rows, cols = self.shape
        require_shape("x", x, (cols, *x.shape[1:2]))
        result_type = product_type(self._kernels.value_type, x.dtype)
        shape = (rows, *x.shape[1:])
        if out is None:
            out = self._results.take(shape, result_type)
        else:
            out = as_output(out, shape, result_type, self.dtype)
        dtype = np.promote_types(result_type, out.dtype)
        if dtype.kind in "biu" and dtype != self.dtype:
            # One kernel serves every integer type, since they all wrap around alike.
            dtype = TYPES["i64"]
        if self._is_conjugated:
            x = x.conj()
        columns = x.shape[1] if x.ndim == 2 else 1
        if columns not in (0, width := self._block_width(columns)):
            self._apply_in_blocks(x, out, width, dtype)
        elif columns > 0:
            y = out if out.dtype == dtype else aligned_array(out.shape, dtype)
            self._kernels.get(width, dtype, self._is_transposed).apply(contiguous(x, dtype), y)
            if y is not out:
                out[...] = y
        return np.conjugate(out, out=out) if self._is_conjugated else out

    def with_values(self, matrix: Any) -> "PreparedMatrix":
        """The same operation for a matrix that has the same entries with other values.

        It only packs, so it is much faster than `prepare`. Pass what `prepare` would get, even if
        this is a transpose.
        """
        tensor = to_native(matrix)
        old_type, new_type = self._kernels.value_type, value_type(matrix, tensor)
        if not self._kernels.has_given_type and not np.can_cast(new_type, old_type):
            raise TypeError(f"the new values are {new_type}, which {old_type} cannot hold")
        kernels = self._kernels.moved_to(tensor, _native.PreparedMatrix.with_values)
        moved = PreparedMatrix(kernels, self._is_transposed, self._is_conjugated)
        moved._results = self._results
        return moved

    def _block_width(self, columns: int) -> int:
        if columns in (1, self.k):
            return columns
        if NARROW_BLOCK <= self.k <= 2 * columns:
            return self.k
        return NARROW_BLOCK if 2 * columns <= WIDE_BLOCK else WIDE_BLOCK

    def _apply_in_blocks(self, x: Array, out: Array, width: int, dtype: Dtype) -> None:
        if np.shares_memory(x, out):
            raise InputError("x overlaps the output")
        kernel = self._kernels.get(width, dtype, self._is_transposed)
        x_block, y_block = (aligned_array((len(whole), width), dtype) for whole in (x, out))
        for first in range(0, x.shape[1], width):
            used = min(width, x.shape[1] - first)
            x_block[:, :used], x_block[:, used:] = x[:, first : first + used], 0
            kernel.apply(x_block, y_block)
            out[:, first : first + used] = y_block[:, :used]

    def __matmul__(self, x: Any) -> Any:
        return super().__matmul__(x) if isinstance(x, LinearOperator) else self.apply(x)

    def matvec(self, x: ArrayLike) -> Array:
        return self.apply(x)

    def rmatvec(self, x: ArrayLike) -> Array:
        return self.H.apply(x)

    # LinearOperator builds its other methods on these.
    _matvec = _matmat = matvec

    def _adjoint(self) -> "PreparedMatrix":
        return self.H

    def _transpose(self) -> "PreparedMatrix":
        return self.T
