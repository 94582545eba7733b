"""Rivals that run a whole decomposition by themselves, and report their own times."""

from __future__ import annotations

import dataclasses
import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from spbench_host.problem import Declined, Failed, Problem
from spbench_host.shared_arrays import Array


@dataclasses.dataclass
class Model:
    """With no weights, these are the factors that the run started from, and else its result."""

    factors: list[Array]
    weights: Array | None = None
    # For a start of CP-APR: what it reaches in one iteration with two inner ones.
    first_log_likelihood: float | None = None


@dataclasses.dataclass
class Run:
    times_ms: list[float]
    fits: list[float]  # After each iteration.
    fit_precision: float = 0  # How far printing may have moved a fit.
    model: Callable[[], Model] | None = None  # It is called before the next run.
    pack_ms: float | None = None
    format_bytes: int | None = None
    detail: str = ""
    log_likelihood: float | None = None  # Of CP-APR, at its end.


@dataclasses.dataclass
class SelfTimed:
    """By the name of each setting, a function that runs once from the factors that it is given."""

    settings: dict[str, Callable[[list[Array]], Run]]


def decline_unless_plain(problem: Problem) -> None:
    """What no program that runs a whole decomposition of its own can do."""
    if problem.dtype != np.float64:
        problem.decline("its precision is fixed when it is built, so it runs f64 only")
    if len(problem.modes) < len(problem.shape):
        problem.decline("it times all the modes together, so it cannot run --out-mode")
    if problem.options.get("nonnegative"):
        problem.decline("its own decomposition cannot run --nonnegative")


def fastest_setting(rival: SelfTimed, start: list[Array]) -> str:
    if len(rival.settings) == 1:
        return next(iter(rival.settings))
    times, refusal = {}, Declined("it has no setting to run")
    for name, run in rival.settings.items():
        try:
            times[name] = statistics.median(run(start).times_ms)
        except Declined as reason:
            refusal = reason
    if not times:
        raise refusal
    return min(times, key=times.__getitem__)


def take_samples(first: Run, again: Callable[[], Run], sampling: dict[str, Any]) -> list[float]:
    samples: list[float] = []
    run, began = first, time.perf_counter()
    while True:
        samples += run.times_ms[min(sampling["warmup"], len(run.times_ms) - 1) :]
        seconds = max(time.perf_counter() - began, sum(samples) / 1000)
        if len(samples) >= sampling["count"] and seconds >= sampling["seconds"]:
            return samples[-sampling["count"] :] if sampling["is_exact"] else samples
        run = again()


def store(model: Model, factors: list[Array]) -> None:
    for mode, factor in enumerate(factors):
        if model.factors[mode].shape != factor.shape:
            raise Failed(
                f"its factor of mode {mode + 1} has the shape {model.factors[mode].shape}, and "
                f"not {factor.shape}"
            )
        factor[...] = model.factors[mode]
    rank = max(factor.shape[1] for factor in factors)
    if model.weights is not None and model.weights.shape != (rank,):
        raise Failed(f"it gave {model.weights.size} weights for a rank of {rank}")


def finite(number: float | None) -> float | None:
    return float(number) if number is not None and math.isfinite(number) else None


def as_json(numbers: Any) -> list[float | None]:
    return [finite(number) for number in numbers]


def measure(rival: SelfTimed, factors: list[Array], sampling: dict[str, Any]) -> dict[str, Any]:
    """`factors` hold the case's start, and receive what the program needs for its check."""
    start = [factor.copy() for factor in factors]
    name = fastest_setting(rival, start)
    # The trial's own samples would favour a setting that was lucky.
    run = rival.settings[name](start)
    model = run.model() if run.model else None
    if model:
        store(model, factors)
    return {
        "samples_ms": take_samples(run, lambda: rival.settings[name](start), sampling),
        "fits": as_json(run.fits),
        "fit_precision": run.fit_precision,
        "log_likelihood": finite(run.log_likelihood),
        "first_log_likelihood": finite(model.first_log_likelihood) if model else None,
        "has_factors": model is not None,
        "weights": [] if model is None or model.weights is None else as_json(model.weights),
        "pack_ms": run.pack_ms,
        "format_bytes": run.format_bytes,
        "detail": f"{name} {run.detail}".strip(),
    }
