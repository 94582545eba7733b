from typing import Any

import numpy as np

from spbench import _native
from spbench._arrays import TYPES, Array, Dtype, aligned_array, as_output, contiguous, product_type
from spbench._errors import InputError
from spbench._factors import read_model
from spbench._kernels import Kernels, Prepared, Request
from spbench._tensor import to_native, value_type


class PreparedMttkrp(Prepared):
    """A packed tensor with its kernel for MTTKRP."""

    def __init__(self, kernels: Kernels[_native.PreparedMttkrp]) -> None:
        super().__init__(kernels.first, kernels.first.shape)
        self._kernels = kernels

    def apply(self, factors: Any, mode: int, out: Array | None = None) -> Array:
        """As `spbench.mttkrp`. `out` may be the factor of `mode` itself."""
        weights, arrays = read_model("factors", factors, self.shape, self.k, mode)
        result_type = real_type(weights, arrays, self._kernels.value_type)
        out = as_output(out, (self.shape[mode], self.k), result_type, self.dtype)
        kernel = self._kernels.get(self.k, np.promote_types(result_type, out.dtype))
        return multiply(kernel, weights, arrays, mode, out)


def real_type(weights: Array | None, factors: dict[int, Array], *others: Dtype) -> Dtype:
    """MTTKRP and TTMc have kernels for float32 and float64 alone."""
    types = [array.dtype for array in (weights, *factors.values()) if array is not None]
    return TYPES["f32" if product_type(*types, *others) == np.float32 else "f64"]


def multiply(
    kernel: _native.PreparedMttkrp | _native.PreparedTtmc,
    weights: Array | None,
    factors: dict[int, Array],
    mode: int,
    out: Array,
) -> Array:
    dtype = TYPES[kernel.dtype]
    arrays = [contiguous(factor, dtype) for factor in factors.values()]
    arrays.insert(mode, np.empty(0, dtype))
    result = out if out.dtype == dtype else aligned_array(out.shape, dtype)
    kernel.apply(arrays, mode, result)
    if weights is not None:
        result *= weights
    if result is not out:
        out[...] = result
    return out


def mttkrp(
    tensor: Any,
    factors: Any,
    mode: int = 0,
    *,
    out: Array | None = None,
    threads: int | None = None,
) -> Array:
    """The matricized tensor times the Khatri-Rao product of the factors of the other modes.

    Factor m has a row for each index of mode m. That of `mode` is not read, and may be None.
    `factors` may also be a CP model of spbench, pyttb or TensorLy, whose weights scale the result's
    columns. The result is float32 if that can hold the tensor and the model, and else float64.

    Each call packs the tensor again, so for several pass `prepare(tensor, op="mttkrp", k=rank)`.
    """
    if isinstance(tensor, PreparedMttkrp):
        return tensor.apply(factors, mode, out)
    native = to_native(tensor)
    weights, arrays = read_model("factors", factors, native.shape, None, mode)
    if not arrays:
        raise InputError("mttkrp needs a tensor of order 2 or more")
    rank = next(iter(arrays.values())).shape[1]
    result_type = real_type(weights, arrays, value_type(tensor, native))
    out = as_output(out, (native.shape[mode], rank), result_type, real_type(None, arrays))
    # One call cannot repay a format that takes longer to pack.
    request = Request(rank, "coo", threads, np.promote_types(result_type, out.dtype))
    kernel = _native.prepare_mttkrp(native, request.options_for(native), mode)
    return multiply(kernel, weights, arrays, mode, out)
