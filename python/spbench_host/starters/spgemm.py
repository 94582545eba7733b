"""A kernel for `spbench run TENSOR --op spgemm --plugin THIS_FILE.py`. It works as it is."""

from typing import Any


def spgemm(problem: Any) -> Any:
    """Build your format here, which is timed as pack_ms. Return None to skip the case."""
    matrix, other = problem.matrix, problem.other

    def call() -> Any:
        """This is timed as compute_ms. It returns CSR whose rows are sorted."""
        product = matrix @ other
        product.sort_indices()
        return product

    return call
