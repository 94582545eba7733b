"""Gives this process the case's threads and cores. `cpus` lists where each thread may run."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import time
from collections.abc import Iterator
from pathlib import Path

# Libraries read these as they load. torch follows the first, and JAX the last.
THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "RAYON_NUM_THREADS",
    "NPROC",
)
PR_SET_PDEATHSIG = 1


def end_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL))


def confine(cpus: list[list[int]]) -> None:
    """Call it before NumPy is imported."""
    end_with_parent()
    os.sched_setaffinity(0, {cpu for own in cpus for cpu in own})
    os.environ.update(dict.fromkeys(THREAD_COUNTS, str(len(cpus))))
    os.environ.update(TF_NUM_INTEROP_THREADS="1", MKL_DYNAMIC="false")


def openmp_places(cpus: list[list[int]]) -> dict[str, str]:
    """The variables that make another program's OpenMP threads take the same places."""
    if len(cpus) > 1 and cpus[0] == cpus[1]:
        return {}
    places = ",".join("{" + ",".join(map(str, own)) + "}" for own in cpus)
    return {"OMP_PLACES": places, "OMP_PROC_BIND": "close"}


def cpu_times() -> dict[int, int]:
    times = {}
    for task in Path("/proc/self/task").iterdir():
        thread = int(task.name)
        # This is how Linux numbers a thread's CPU clock. The thread may have ended since.
        with contextlib.suppress(OSError):
            times[thread] = time.clock_gettime_ns(~thread << 3 | 6)
    return times


@contextlib.contextmanager
def pinning_busy_threads(cpus: list[list[int]]) -> Iterator[None]:
    """Pins the threads that work inside the block, if there is exactly one for each core.

    OMP_PROC_BIND would pin the main thread too early, and every other library's pool would inherit
    its one core. A pool of another size stays free to move among the case's cores.
    """
    before = cpu_times()
    yield
    spent = {thread: now - before.get(thread, 0) for thread, now in cpu_times().items()}
    main = os.getpid()
    busy = sorted(t for t in spent if t != main and spent[t] > max(spent.values()) / 10)
    if len(busy) + 1 == len(cpus):
        for place, thread in enumerate([main, *busy]):
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(thread, cpus[place])
