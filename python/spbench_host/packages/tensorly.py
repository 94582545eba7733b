"""TensorLy's MTTKRP on its sparse backend, which needs pydata/sparse."""

import math
from typing import Any

import sparse
import tensorly
from tensorly.contrib.sparse.core import wrap
from tensorly.tenalg.core_tenalg import mttkrp as methods


def mttkrp(problem: Any) -> Any:
    problem.detail = f"tensorly={tensorly.__version__}"
    tensor = sparse.COO(
        problem.coords.T.astype("intp"), problem.values, problem.shape, False, sorted=True
    )
    problem.format_bytes = tensor.nbytes

    def require_room(bytes_a_column: int) -> None:
        """Both ways have arrays with an element for each column of the unfolded tensor."""
        needed = math.prod(problem.shape) // min(problem.shape) * bytes_a_column
        if needed > problem.available_bytes:
            problem.decline(f"its unfolded tensor would take {needed / 2**30:,.1f} GiB")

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
