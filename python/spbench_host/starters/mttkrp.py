"""A kernel for `spbench run TENSOR --op mttkrp,cp --plugin THIS_FILE.py`. It works as it is."""

from typing import Any

import numpy as np


def mttkrp(problem: Any) -> Any:
    """Build your format here, which is timed as pack_ms. Return None to skip the case."""
    indices = problem.coords.T.copy()  # For each mode, the entries' indices.

    def call(factors: Any, mode: int, out: Any) -> None:
        """This is timed as compute_ms. `out` has a row for each index of the output mode."""
        for column in range(problem.k):
            terms = problem.values
            for other, factor in enumerate(factors):
                if other != mode:
                    terms = terms * factor[indices[other], column]
            out[:, column] = np.bincount(indices[mode], terms, len(out))

    return call
