"""TensorLy's MTTKRP and TTMc on its sparse backend, which needs pydata/sparse."""

import math
from typing import Any

import numpy as np
import sparse
import tensorly
from tensorly.contrib.sparse.core import wrap
from tensorly.tenalg.core_tenalg import mttkrp as methods
from tensorly.tenalg.core_tenalg import multi_mode_dot


def tensor_of(problem: Any) -> Any:
    problem.detail = f"tensorly={tensorly.__version__}"
    tensor = sparse.COO(
        problem.coords.T.astype("intp"), problem.values, problem.shape, False, sorted=True
    )
    problem.format_bytes = tensor.nbytes
    return tensor


def mttkrp(problem: Any) -> Any:
    tensor = tensor_of(problem)

    def require_room(bytes_a_column: int) -> None:
        """Both ways have arrays with an element for each column of the unfolded tensor."""
        needed = math.prod(problem.shape) // min(problem.shape) * bytes_a_column
        problem.require_room(needed, "its unfolded tensor")

    def whole_product() -> Any:
        require_room(3 * problem.k * problem.dtype.itemsize)
        multiply = wrap(methods.unfolding_dot_khatri_rao)
        return lambda factors, mode, out: multiply(tensor, (None, factors), mode)

    def by_columns() -> Any:
        require_room(32)
        multiply = wrap(methods.unfolding_dot_khatri_rao_memory)

        def call(factors: Any, mode: int, out: Any) -> Any:
            return multiply(tensor, (None, factors), mode).todense()

        # With dense factors, the first contraction would give a dense tensor.
        call.convert = sparse.COO.from_numpy  # type: ignore[attr-defined]
        return call

    return {"khatri-rao": whole_product, "by-columns": by_columns}


def ttmc(problem: Any) -> Any:
    tensor = tensor_of(problem)
    for first in {int(mode == 0) for mode in problem.modes}:
        elements = math.prod(problem.shape) // problem.shape[first] * problem.ranks[first]
        problem.require_room(3 * elements * problem.dtype.itemsize, "its first product")
    multiply = wrap(multi_mode_dot)

    def call(factors: Any, mode: int, out: Any) -> Any:
        product = multiply(tensor, factors, skip=mode, transpose=True)
        return np.moveaxis(sparse.asnumpy(product), mode, 0).reshape(out.shape)

    return call
