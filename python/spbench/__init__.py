"""Fast sparse matrix and tensor kernels, and the benchmark that picks them.

    t = spbench.load("nips.tns.gz")
    a = spbench.prepare(t)          # or a SciPy sparse matrix
    y = a @ x
    model = spbench.cp(t, rank=16)

Modes and coordinates count from 0.
"""

import atexit
import os

from spbench import _native
from spbench._arrays import empty
from spbench._contract import contract
from spbench._cp import Model, PreparedCp, PreparedCpApr, cp, cp_apr
from spbench._errors import Error, InputError, KernelError, ResourceError
from spbench._matrix import PreparedMatrix
from spbench._mttkrp import PreparedMttkrp, mttkrp
from spbench._prepared import prepare
from spbench._run import run
from spbench._tensor import Tensor, load
from spbench._ttmc import PreparedTtmc, ttmc
from spbench._tucker import PreparedTucker, TuckerModel, tucker

__all__ = [
    "Error",
    "InputError",
    "KernelError",
    "Model",
    "PreparedCp",
    "PreparedCpApr",
    "PreparedMatrix",
    "PreparedMttkrp",
    "PreparedTtmc",
    "PreparedTucker",
    "ResourceError",
    "Tensor",
    "TuckerModel",
    "contract",
    "cp",
    "cp_apr",
    "empty",
    "load",
    "mttkrp",
    "prepare",
    "run",
    "ttmc",
    "tucker",
]
__version__ = _native.version()

# A forked child has none of OpenMP's threads, and would wait for them for ever.
os.register_at_fork(before=_native.end_threads, after_in_child=_native.note_fork)
atexit.register(_native.end_calls)
