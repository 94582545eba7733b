"""A kernel for `spbench run TENSOR --op ttmc,tucker --plugin THIS_FILE.py`. It works as it is."""

import itertools
from typing import Any

import numpy as np


def ttmc(problem: Any) -> Any:
    """Build your format here, which is timed as pack_ms. Return None to skip the case."""
    indices = problem.coords.T.copy()  # For each mode, the entries' indices.

    def call(factors: Any, mode: int, out: Any) -> None:
        """This is timed as compute_ms. `out` has a row for each index of the output mode."""
        others = [other for other in range(len(factors)) if other != mode]
        combinations = itertools.product(*(range(problem.ranks[other]) for other in others))
        for position, columns in enumerate(combinations):
            terms = problem.values
            for other, column in zip(others, columns, strict=True):
                terms = terms * factors[other][indices[other], column]
            out[:, position] = np.bincount(indices[mode], terms, len(out))

    return call
