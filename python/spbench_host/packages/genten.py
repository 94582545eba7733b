"""GenTen's own CP-ALS from pygenten, with the best of its MTTKRP methods."""

import functools
import importlib.metadata
import os
import sys
from typing import Any

import numpy as np

from spbench_host.self_timed import Model, Run, SelfTimed, decline_unless_plain
from spbench_host.threads import openmp_places

# Kokkos starts its threads on import, so this comes once the case is known.
importlib.metadata.distribution("pygenten")


def cp(problem: Any) -> SelfTimed:
    decline_unless_plain(problem)
    with problem.phase("untimed"):
        os.environ.update({"OMP_PROC_BIND": "false"} | openmp_places(problem.cpus))
        import pygenten
    # It describes the tensor before every run.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    problem.detail = f"pygenten={importlib.metadata.version('pygenten')}"
    tensor = pygenten.Sptensor(problem.shape, problem.coords, problem.values)
    # It offers MTTKRP only inside its decomposition, and keeps a clock for it there.
    clock = "cum_time" if problem.op == "cp" else "cum_mttkrp_time"

    def run(method: str, start: Any) -> Run:
        model, _, history = pygenten.cp_als(
            tensor,
            init=pygenten.Ktensor(np.ones(problem.k), start),
            rank=problem.k,
            maxiters=problem.options.get("iterations", 10),
            tol=problem.options.get("tolerance", 0),
            mttkrp_method=getattr(pygenten, f"Mttkrp{method}"),
            printitn=0,
        )
        entries = [history.getEntry(i) for i in range(history.size())]
        entries = [entry for entry in entries if entry.iteration > 0]
        times = 1000 * np.diff([0, *(getattr(entry, clock) for entry in entries)])
        return Run(
            times.tolist(),
            [entry.fit for entry in entries],
            model=lambda: Model(list(model.factor_matrices), model.weights),
        )

    methods = ["Single" if problem.threads == 1 else "Duplicated", "Perm"]
    return SelfTimed({f"method={one.lower()}": functools.partial(run, one) for one in methods})


mttkrp = cp
