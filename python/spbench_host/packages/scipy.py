"""SciPy's CSR product, which uses one thread."""

from typing import Any

import scipy.sparse


def spmm(problem: Any) -> Any:
    problem.detail = f"scipy={scipy.__version__}"
    matrix = problem.matrix
    return lambda x, out: matrix @ x


spmv = spmm
