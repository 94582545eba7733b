"""The `spbench` command. It stands apart from the package, so that it starts without NumPy."""

import importlib.util
import os
import signal
import sys
from pathlib import Path


def program() -> Path:
    package = importlib.util.find_spec("spbench")
    for folder in (package and package.submodule_search_locations) or []:
        if (found := Path(folder) / "bin" / "spbench").exists():
            return found
    raise FileNotFoundError("the spbench program is missing from its package; install it again")


def environment() -> dict[str, str]:
    """Kernels in Python run in this interpreter, unless the user names another."""
    return {"SPBENCH_PYTHON": sys.executable, **os.environ}


def main() -> None:
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(program(), ["spbench", *sys.argv[1:]], environment())
