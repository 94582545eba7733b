"""Loads a kernel's file, and has it prepare one case."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from spbench_host.calls import Caller
from spbench_host.problem import Declined, Failed, Problem, Setup
from spbench_host.self_timed import SelfTimed
from spbench_host.sparse_calls import SparseCaller

TRIAL_MS = 100
MOST_TRIAL_CALLS = 200

# The dense arrays of a call, which a product of two sparse matrices lacks.
Example = dict[str, Any]


def load(file: str) -> ModuleType:
    """`file` is a user's absolute path, or the name of one of this package's modules."""
    if file.startswith("/"):
        # Its folder comes last, so that a plugin called numba.py can still import numba.
        sys.path.append(str(Path(file).parent))
        loader = SourceFileLoader("spbench_plugin", file)
        module = sys.modules[loader.name] = ModuleType(loader.name)
        module.__file__ = file
        exec(loader.source_to_code(loader.get_data(file), file), vars(module))
        return module
    try:
        return importlib.import_module(file)
    except ImportError as error:
        raise Declined(f"not installed for {sys.executable}: {error}") from error


def warm_up(call: Any, problem: Problem, example: Example | None) -> Caller:
    """What the first call takes beyond the second counts as compiling."""
    if call is None:
        raise Declined("its function returned None")
    if not callable(call):
        raise Failed(f"its function must return a callable, and not a {type(call).__name__}")
    caller = (SparseCaller if example is None else Caller)(call, problem)
    if example is not None:
        caller.take(example["operands"], example["results"])
    extra_ms = caller.time_ms() - caller.time_ms()
    problem._ms["compile"] = problem._ms.get("compile", 0) + max(extra_ms, 0)
    return caller


def shortest_ms(caller: Caller) -> float:
    times = [caller.time_ms()]
    while sum(times) < TRIAL_MS and len(times) < MOST_TRIAL_CALLS:
        times.append(caller.time_ms())
    return min(times)


def fastest_way(
    ways: dict[str, Callable[[], Any]], problem: Problem, example: Example | None
) -> Caller:
    """Only the winner's set-up counts, as if the user had known which to take."""
    common = problem._setup()
    best: tuple[float, Caller, Setup] | None = None
    refusal: Exception = Declined("its function returned no way to try")
    for name, prepare in ways.items():
        problem._return_to(common)
        try:
            with problem.phase("pack"):
                call = prepare()
            caller = warm_up(call, problem, example)
            ms = shortest_ms(caller) if len(ways) > 1 else 0
        except (Declined, MemoryError) as reason:
            refusal = reason
            continue
        if best is None or ms < best[0]:
            problem.detail = f"{problem.detail} way={name}".strip()
            best = ms, caller, problem._setup()
        del call, caller
    if best is None:
        raise refusal
    problem._return_to(best[2])
    return best[1]


def find_function(file: str, op: str, primitive: str) -> Any:
    module = load(file)
    function = getattr(module, op, None) or getattr(module, primitive, None)
    if function is None:
        raise Declined(f"it has no function {primitive}")
    return function


def prepare(
    file: str, primitive: str, problem: Problem, example: Example | None
) -> Caller | SelfTimed:
    function = find_function(file, problem.op, primitive)
    with problem.phase("pack"):
        prepared = function(problem)
    if isinstance(prepared, SelfTimed):
        return prepared
    if isinstance(prepared, dict):
        return fastest_way(prepared, problem, example)
    return warm_up(prepared, problem, example)
