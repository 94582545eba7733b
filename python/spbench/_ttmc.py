import math
from typing import Any

import numpy as np

from spbench import _native
from spbench._arrays import Array, as_output, require_shape
from spbench._errors import InputError
from spbench._factors import read_tucker_factors
from spbench._kernels import Kernels, Prepared, Request
from spbench._mttkrp import multiply, real_type
from spbench._tensor import to_native, value_type


class PreparedTtmc(Prepared):
    """A packed tensor with its kernel for TTMc, for factors with the columns in `ranks`."""

    def __init__(self, kernels: Kernels[_native.PreparedTtmc]) -> None:
        super().__init__(kernels.first, kernels.first.shape)
        self.ranks = tuple(kernels.first.ranks)
        self._kernels = kernels

    def apply(self, factors: Any, mode: int, out: Array | None = None) -> Array:
        """As `spbench.ttmc`."""
        arrays = read_tucker_factors("factors", factors, self.shape, mode)
        for other, array in arrays.items():
            require_shape(f"factor {other}", array, (self.shape[other], self.ranks[other]))
        result_type = real_type(None, arrays, self._kernels.value_type)
        out = as_output(out, (self.shape[mode], width_of(arrays)), result_type, self.dtype)
        kernel = self._kernels.get(self.ranks, np.promote_types(result_type, out.dtype))
        return multiply(kernel, None, arrays, mode, out)


def width_of(factors: dict[int, Array]) -> int:
    return math.prod(factor.shape[1] for factor in factors.values())


def ttmc(
    tensor: Any,
    factors: Any,
    mode: int = 0,
    *,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """The tensor times the transposed factor of every other mode, as a matrix.

    It has a row for each index of `mode`, and a column for each combination of the other factors'
    columns, with later modes varying fastest. The factor of `mode` is not read, and may be None.
    `factors` may also be a Tucker model of spbench, pyttb or TensorLy. Each call packs the tensor
    again, so for several pass `prepare(tensor, op="ttmc", k=ranks)`.
    """
    if isinstance(tensor, PreparedTtmc):
        return tensor.apply(factors, mode, out)
    native = to_native(tensor)
    arrays = read_tucker_factors("factors", factors, native.shape, mode)
    if not arrays:
        raise InputError("ttmc needs a tensor of order 2 or more")
    ranks = tuple(arrays[one].shape[1] if one in arrays else 1 for one in range(len(native.shape)))
    result_type = real_type(None, arrays, value_type(tensor, native))
    kernel_type = np.promote_types(result_type, getattr(out, "dtype", result_type))
    # It comes before the result is made, since it refuses one that cannot fit.
    kernel = _native.prepare_ttmc(
        native, Request(ranks, "slim", threads, kernel_type).options_for(native), mode
    )
    out = as_output(
        out, (native.shape[mode], width_of(arrays)), result_type, real_type(None, arrays)
    )
    return multiply(kernel, None, arrays, mode, out)
