"""Turns arguments into the arrays that the kernels take. It copies only what does not fit."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from spbench._errors import InputError

Array = NDArray[Any]
Dtype = np.dtype[Any]

TYPES: dict[str, Dtype] = {
    "f64": np.dtype(np.float64),
    "f32": np.dtype(np.float32),
    "i64": np.dtype(np.int64),
    "i32": np.dtype(np.int32),
    "i16": np.dtype(np.int16),
    "c128": np.dtype(np.complex128),
    "c64": np.dtype(np.complex64),
}
CACHE_LINE_BYTES = 64


def type_name(dtype: DTypeLike) -> str:
    """Takes NumPy's types, and spbench's own names such as "f32"."""
    if isinstance(dtype, str) and dtype in TYPES:
        return dtype
    for name, known in TYPES.items():
        if np.dtype(dtype) == known:
            return name
    raise TypeError(f"the dtype must be one of {', '.join(map(str, TYPES.values()))}, not {dtype}")


def empty(shape: int | Sequence[int], dtype: DTypeLike = np.float64) -> Array:
    """As `numpy.empty`, but it starts on a cache line, where the kernels are fastest."""
    sizes = tuple(shape) if isinstance(shape, Sequence) else (shape,)
    if any(size < 0 for size in sizes):
        raise InputError(f"the shape {sizes} has a negative size")
    return aligned_array(sizes, TYPES[type_name(dtype)])


def aligned_array(shape: tuple[int, ...], dtype: Dtype) -> Array:
    raw = np.empty(math.prod(shape) * dtype.itemsize + CACHE_LINE_BYTES, np.uint8)
    return np.ndarray(shape, dtype, raw.data, -raw.ctypes.data % CACHE_LINE_BYTES)


def contiguous(array: Array, dtype: Dtype) -> Array:
    if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned:
        return array
    return array.astype(dtype, order="C")


def as_indices(name: str, given: ArrayLike) -> Array:
    array = np.asarray(given)
    if array.dtype.kind not in "iu" and array.size > 0:
        raise TypeError(f"{name} must hold integers, not {array.dtype}")
    return contiguous(array, TYPES["i32" if array.dtype == np.int32 else "i64"])


def as_numbers(name: str, given: ArrayLike) -> Array:
    array = np.asarray(given)
    if array.dtype.kind not in "biufc":
        if hasattr(given, "toarray"):
            raise TypeError(f"{name} must be dense; convert it with toarray()")
        raise TypeError(f"{name} must hold numbers, not {array.dtype}")
    return array


def as_values(name: str, given: ArrayLike) -> Array:
    array = as_numbers(name, given)
    dtype = array.dtype.newbyteorder("=")
    if dtype == np.uint64 and 2**53 < array.max(initial=0) < 2**63:
        dtype = TYPES["i64"]
    if dtype not in TYPES.values():
        dtype = TYPES["c128" if dtype.kind == "c" else "f64"]
    return contiguous(array, dtype)


@cache
def product_type(*types: Dtype) -> Dtype:
    """The type of a product in scipy.sparse, which follows NumPy but has no float16."""
    dtype = np.result_type(*types)
    if dtype.char in "gG":
        raise TypeError(f"no kernel computes in {dtype}; convert the operand with astype")
    return TYPES["f32"] if dtype == np.float16 else dtype


def as_output(out: Array | None, shape: tuple[int, ...], dtype: Dtype, other_type: Dtype) -> Array:
    """A given `out` may also have `other_type`, if that is of the result's kind or a wider one."""
    if out is None:
        return aligned_array(shape, dtype)
    if not isinstance(out, np.ndarray) or not (
        out.dtype == dtype
        or (out.dtype == other_type and np.can_cast(dtype, out.dtype, "same_kind"))
    ):
        raise TypeError(f"out must be a NumPy array of {dtype}")
    require_shape("out", out, shape)
    if not out.flags.carray:
        raise InputError("out must be writable, aligned and C-contiguous")
    return out


def require_shape(name: str, array: Array, shape: tuple[int, ...]) -> None:
    if array.shape != shape:
        raise InputError(f"{name} has the shape {array.shape}, but must have {shape}")
