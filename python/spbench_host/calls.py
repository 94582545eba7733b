"""Times a kernel's calls, and brings their results into the program's arrays."""

from __future__ import annotations

import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

from spbench_host.problem import Failed, Problem
from spbench_host.shared_arrays import Array, view


def finished(result: Any) -> Any:
    """Waits for the work that a lazy or asynchronous array still stands for."""
    if hasattr(result, "block_until_ready"):  # JAX
        result.block_until_ready()
    elif hasattr(result, "__dask_graph__"):
        return result.compute()
    elif getattr(result, "is_cuda", False):
        sys.modules["torch"].cuda.synchronize()
    return result


def as_array(result: Any, problem: Problem) -> Array:
    if hasattr(result, "detach"):  # torch
        result = result.detach().cpu().resolve_conj()
        if result.is_sparse_csr:
            return np.asarray(result.values())
    if hasattr(result, "tocsr") and problem.op == "sddmm":
        # SciPy may have dropped the zeros, or changed the entries' order.
        rows = np.repeat(np.arange(problem.shape[0]), np.diff(problem.row_offsets))
        return np.asarray(result.tocsr()[rows, problem.column_indices]).ravel()
    return np.asarray(result)


def deliver(result: Any, out: Array, problem: Problem) -> None:
    if result is None or result is out:
        return
    array = as_array(result, problem)
    if array.shape not in (out.shape, (*out.shape, 1)):
        raise Failed(
            f"its call returned a {type(result).__name__} of shape {array.shape}, and the result "
            f"has shape {out.shape}"
        )
    if not np.can_cast(array.dtype, out.dtype, "same_kind"):
        raise Failed(f"its call returned elements of {array.dtype}, and the case is {out.dtype}")
    out[...] = array.reshape(out.shape)


class Caller:
    def __init__(self, call: Callable[..., Any], problem: Problem) -> None:
        self.call = call
        self.problem = problem
        self.arguments: list[tuple[Any, ...]] = []

    def take(self, operands: list[dict[str, Any]], results: list[dict[str, Any]]) -> None:
        """There is a call for each result, and all have the same operands."""
        convert = getattr(self.call, "convert", lambda array: array)
        given = [finished(convert(view(operand))) for operand in operands]
        is_tensor = hasattr(self.problem, "coords")
        self.arguments = [
            (given, result["mode"], view(result)) if is_tensor else (*given, view(result))
            for result in results
        ]

    def time_ms(self, repeats: int = 1) -> float:
        call, calls, plain = self.call, self.arguments, np.ndarray
        results = []
        start = perf_counter()
        for _ in range(repeats - 1):
            for arguments in calls:
                if (result := call(*arguments)) is not None and type(result) is not plain:
                    finished(result)
                del result  # So that the next call can use its memory.
        for arguments in calls:
            results.append(finished(call(*arguments)))
        ms = 1000 * (perf_counter() - start)
        for position, arguments in enumerate(calls):
            deliver(results[position], arguments[-1], self.problem)
        return ms
