"""The MTTKRP, TTMc and CP-APR of pyttb, the Tensor Toolbox for Python."""

import math
from typing import Any

import numpy as np
import pyttb

from spbench_host.self_timed import Model, Run, SelfTimed


def tensor_of(problem: Any) -> Any:
    if problem.dtype != np.float64:
        problem.decline("pyttb computes in f64 only")
    problem.detail = f"pyttb={pyttb.__version__}"
    # It works on one column at a time, so every array is given by columns.
    subscripts = np.asfortranarray(problem.coords, np.intp)
    problem.format_bytes = subscripts.nbytes + problem.values.nbytes
    return pyttb.sptensor(subscripts, problem.values[:, None], problem.shape, copy=False)


def mttkrp(problem: Any) -> Any:
    tensor = tensor_of(problem)

    def call(factors: Any, mode: int, out: Any) -> Any:
        return tensor.mttkrp(factors, mode)

    call.convert = np.asfortranarray  # type: ignore[attr-defined]
    return call


def ttmc(problem: Any) -> Any:
    tensor = tensor_of(problem)
    # Its first product, which is with mode 1 or else mode 2, is dense in all the other modes.
    for first in {int(mode == 0) for mode in problem.modes}:
        columns = math.prod(problem.shape) // problem.shape[first]
        problem.require_room(3 * 8 * columns * problem.ranks[first], "its first product")

    def call(factors: Any, mode: int, out: Any) -> Any:
        product = tensor.ttm(list(factors), exclude_dims=mode, transpose=True)
        return np.moveaxis(product.full().data, mode, 0).reshape(out.shape)

    return call


def cp_apr(problem: Any) -> SelfTimed:
    tensor = tensor_of(problem)
    problem.require_room(3 * 8 * problem.k * len(problem.values), "its row for each entry")

    def run(start: Any) -> Run:
        model, _, facts = pyttb.cp_apr(
            tensor,
            problem.k,
            init=pyttb.ktensor([np.asfortranarray(abs(factor)) for factor in start]),
            maxiters=problem.options["iterations"],
            maxinneriters=problem.options["inner-iterations"],
            stoptol=problem.options["tolerance"],
            printitn=0,
        )
        return Run(
            (1000 * np.diff([0, *facts["times"]])).tolist(),
            [],
            model=lambda: Model(model.factor_matrices, model.weights),
            log_likelihood=facts["obj"],
        )

    return SelfTimed({"": run})
