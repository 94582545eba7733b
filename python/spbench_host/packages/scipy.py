"""SciPy's CSR product, which uses one thread."""

from typing import Any

import scipy.sparse


def spmm(problem: Any) -> Any:
    problem.detail = f"scipy={scipy.__version__}"
    matrix = problem.matrix
    return lambda x, out: matrix @ x


spmv = spmm


def spgemm(problem: Any) -> Any:
    problem.detail = f"scipy={scipy.__version__}"
    problem.require_room(problem.expected_entries * 16, "the result")
    matrix, other = problem.matrix, problem.other

    def call() -> Any:
        product = matrix @ other
        product.sort_indices()
        return product

    return call
