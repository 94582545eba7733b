import logging
import operator
import os
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spbench import _native
from spbench._arrays import TYPES, Array, Dtype, as_indices, as_values, require_shape
from spbench._errors import InputError


class Tensor:
    """A sparse tensor, in which entry i is `values[i]` at the coordinates `coords[i]`.

    It keeps the arrays that it is given, without a copy if they are C-contiguous and `coords` is
    int32 or int64. Entries with the same coordinates add up. Without `shape`, each mode ends at its
    largest index.
    """

    def __init__(
        self, coords: ArrayLike, values: ArrayLike, shape: Sequence[int] | None = None
    ) -> None:
        self.coords: Array = as_indices("coords", coords)
        self.values: Array = as_values("values", values)
        if self.coords.size == 0 and shape is not None:
            self.coords = self.coords.reshape(0, len(shape))
        if self.coords.ndim != 2:
            raise InputError("coords must have a row for each entry and a column for each mode")
        ends = [int(column.max(initial=-1)) + 1 for column in self.coords.T]
        self.shape: tuple[int, ...] = tuple(map(operator.index, ends if shape is None else shape))
        self._require_matching_arrays()
        if self.coords.min(initial=0) < 0:
            raise InputError("coords has a negative index")
        for mode, (end, size) in enumerate(zip(ends, self.shape, strict=True)):
            if end > size:
                raise InputError(
                    f"mode {mode} has the index {end - 1}, but its size is {size}; "
                    "coordinates count from 0"
                )

    def _require_matching_arrays(self) -> None:
        if not all(0 <= size < 2**63 for size in self.shape):
            raise InputError(f"the sizes in the shape {self.shape} must be from 0 to 2**63 - 1")
        require_shape("values", self.values, (self.values.size,))
        require_shape("coords", self.coords, (self.nnz, self.order))

    @property
    def order(self) -> int:
        return len(self.shape)

    @property
    def nnz(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<spbench.Tensor of shape {self.shape} with {self.nnz} {self.values.dtype} entries>"

    @classmethod
    def from_scipy(cls, array: Any) -> "Tensor":
        """Takes a sparse matrix or array of SciPy or pydata/sparse, in any format."""
        if is_pydata(array):
            if array.fill_value != 0:
                raise InputError(
                    f"the array's fill_value is {array.fill_value}, but what a sparse tensor "
                    "leaves out must be 0"
                )
            coo = array.asformat("coo")
            return Tensor(coo.coords.T, coo.data, coo.shape)
        coo = array.tocoo()
        coords = coo.coords if hasattr(coo, "coords") else (coo.row, coo.col)
        return Tensor(np.column_stack(coords), coo.data, coo.shape)

    @classmethod
    def from_pyttb(cls, tensor: Any) -> "Tensor":
        """Takes a `pyttb.sptensor`."""
        return Tensor(tensor.subs, tensor.vals.reshape(-1), tensor.shape)

    def to_scipy(self) -> Any:
        """Returns a `scipy.sparse.coo_array`. An order above 2 needs SciPy 1.15."""
        import scipy.sparse

        return scipy.sparse.coo_array(
            (self.values, tuple(self.coords.T)), shape=self.shape, copy=True
        )

    def to_pyttb(self) -> Any:
        """Returns a `pyttb.sptensor`, with any duplicates added up, since pyttb takes none."""
        import pyttb

        merged = LoadedTensor(to_native(self))
        return pyttb.sptensor(merged.coords, merged.values.reshape(-1, 1), self.shape)


def load(
    path: str | os.PathLike[str],
    *,
    dialect: str = "auto",
    base: int | None = None,
    shape: Sequence[int] | None = None,
    duplicates: str = "sum",
) -> Tensor:
    """Reads any input that `spbench run` takes, and returns its entries in sorted order.

    The options are those of the command line, where `shape` is `--dims`. What spbench had to infer
    about the file is logged at the level INFO, and what it found doubtful gives a warning.
    """
    if base not in (None, 0, 1):
        raise InputError(f"base is the file's first index, so it must be 0 or 1, not {base!r}")
    if b"\0" in (name := os.fsencode(path)):
        raise InputError("the path has a null byte")
    loaded = _native.load(name, dialect, base, () if shape is None else shape, duplicates)
    for note in loaded.notes:
        logging.getLogger("spbench").info("%s", note)
    for warning in loaded.warnings:
        warnings.warn(warning, stacklevel=2)
    return LoadedTensor(loaded)


class LoadedTensor(Tensor):
    """It makes its arrays on their first use, since they take several times the memory."""

    def __init__(self, native: _native.Tensor) -> None:
        self.shape = tuple(native.shape)
        self._native: _native.Tensor | None = native

    def __getattr__(self, name: str) -> Array:
        if name not in ("coords", "values"):
            raise AttributeError(f"a Tensor has no attribute {name!r}")
        if native := self._native:
            coords = np.empty((native.nnz, len(native.shape)), np.int64)
            values = np.empty(native.nnz, TYPES[native.dtype])
            native.copy_to(coords, values)
            vars(self).setdefault("coords", coords)
            vars(self).setdefault("values", values)
            self._native = None
        array: Array = vars(self)[name]
        return array

    def __reduce__(self) -> tuple[Any, ...]:
        return Tensor, (self.coords, self.values, self.shape)

    def unchanged(self) -> _native.Tensor | None:
        """The library's form, unless the user may have changed something since."""
        native = None if vars(self).keys() & {"coords", "values"} else self._native
        return native if native and tuple(native.shape) == self.shape else None

    @property
    def nnz(self) -> int:
        return native.nnz if (native := self.unchanged()) else len(self.values)


def is_pydata(given: Any) -> bool:
    return hasattr(given, "fill_value") and hasattr(given, "asformat")


def as_tensor(given: Any) -> Tensor:
    if isinstance(given, Tensor):
        return given
    if hasattr(given, "tocoo") or is_pydata(given):
        return Tensor.from_scipy(given)
    if hasattr(given, "subs") and hasattr(given, "vals"):
        return Tensor.from_pyttb(given)
    raise TypeError(
        "expected a spbench.Tensor, a sparse array of SciPy or pydata/sparse, or a "
        f"pyttb.sptensor, not {type(given).__name__}; spbench.load reads a file"
    )


def to_native(given: Any) -> _native.Tensor:
    """The library checks every index again, since the arrays may have changed."""
    if hasattr(given, "tocoo") and not is_pydata(given) and len(given.shape) == 2:
        return matrix_to_native(given)
    if isinstance(given, LoadedTensor) and (native := given.unchanged()):
        return native
    tensor = as_tensor(given)
    tensor._require_matching_arrays()
    coords = as_indices("coords", tensor.coords)
    return _native.from_coords(coords, as_values("values", tensor.values), tensor.shape)


def value_type(given: Any, native: _native.Tensor) -> Dtype:
    """The type that decides a product's. The library holds bool, int8 and unsigned as floats."""
    own = getattr(given, "dtype", None)
    return own if isinstance(own, np.dtype) and own.kind in "biu" else TYPES[native.dtype]


def matrix_to_native(matrix: Any) -> _native.Tensor:
    rows, cols = matrix.shape
    if matrix.format == "csr":
        # SciPy may keep spare room behind the entries.
        used = slice(matrix.nnz)
        offsets, indices = as_indices("indptr", matrix.indptr), matrix.indices[used]
        values = as_values("data", matrix.data[used])
        return _native.from_csr(rows, cols, offsets, as_indices("indices", indices), values)
    coo = matrix.tocoo()
    row, col = as_indices("row", coo.row), as_indices("col", coo.col)
    return _native.from_coo(rows, cols, row, col, as_values("data", coo.data))
