"""A kernel for `spbench run TENSOR --op sddmm --plugin THIS_FILE.py`. It works as it is."""

from typing import Any

import numpy as np


def sddmm(problem: Any) -> Any:
    """Build your format here, which is timed as pack_ms. Return None to skip the case."""
    rows = np.repeat(np.arange(problem.shape[0]), np.diff(problem.row_offsets))

    def call(u: Any, v: Any, out: Any) -> None:
        """This is timed as compute_ms. `out` has an element for each entry, in CSR's order."""
        out[:] = problem.values * np.einsum("ek,ek->e", u[rows], v[problem.column_indices])

    return call
