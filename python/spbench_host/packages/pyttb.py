"""The MTTKRP of pyttb, the Tensor Toolbox for Python."""

from typing import Any

import numpy as np
import pyttb


def mttkrp(problem: Any) -> Any:
    if problem.dtype != np.float64:
        problem.decline("pyttb computes in f64 only")
    problem.detail = f"pyttb={pyttb.__version__}"
    # It works on one column at a time, so every array is given by columns.
    subscripts = np.asfortranarray(problem.coords, np.intp)
    tensor = pyttb.sptensor(subscripts, problem.values[:, None], problem.shape, copy=False)
    problem.format_bytes = subscripts.nbytes + problem.values.nbytes

    def call(factors: Any, mode: int, out: Any) -> Any:
        return tensor.mttkrp(factors, mode)

    call.convert = np.asfortranarray  # type: ignore[attr-defined]
    return call
