"""A kernel for `spbench run TENSOR --plugin THIS_FILE.py`. It works as it is, so edit it."""

from typing import Any


def spmv(problem: Any) -> Any:
    """Build your format here, which is timed as pack_ms. Return None to skip the case."""
    matrix = problem.matrix  # A SciPy CSR array.

    def call(x: Any, out: Any) -> Any:
        """This is timed as compute_ms. Return the product, or fill `out` and return nothing."""
        return matrix @ x

    return call


# For SpMM, x and out have problem.k columns.
spmm = spmv
