"""Gives a product the memory of an earlier result that nobody holds any more.

The system clears fresh memory page by page, which can take as long as the product.
"""

import math
from collections import deque

import numpy as np

from spbench._arrays import Array, Dtype, aligned_array

# malloc reuses smaller blocks by itself.
LEAST_POOLED_BYTES = 1 << 17


class Loan:
    """The base of a result and of all its views, so it ends when the last of them does."""

    def __init__(self, array: Array, spare: deque[Array]) -> None:
        self._array, self._spare = array, spare
        self.__array_interface__ = array.__array_interface__

    def __del__(self) -> None:
        self._spare.append(self._array)


class ResultPool:
    def __init__(self) -> None:
        self._spare: deque[Array] = deque(maxlen=1)

    def take(self, shape: tuple[int, ...], dtype: Dtype) -> Array:
        if math.prod(shape) * dtype.itemsize < LEAST_POOLED_BYTES:
            return aligned_array(shape, dtype)
        try:
            array = self._spare.pop()
        except IndexError:
            array = None
        if array is None or (array.shape, array.dtype) != (shape, dtype):
            array = aligned_array(shape, dtype)
        return np.asarray(Loan(array, self._spare))
