import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from spbench import _native
from spbench._arrays import TYPES, type_name
from spbench._errors import InputError, KernelError, ResourceError
from spbench._tensor import Tensor, as_tensor
from spbench_command import environment, program

ERRORS_BY_EXIT_CODE = {2: InputError, 4: ResourceError}

# The one function serves whatever operation is asked for.
CARRIER = """import pickle, sys
sys.path += {search_path!r}
function = pickle.loads({pickled!r})
def __getattr__(name):
    if name.startswith("_"):
        raise AttributeError(name)
    return function
"""


def items_of(value: object) -> list[Any]:
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    return list(value) if is_several else [value]  # type: ignore[call-overload]


def flags_for(name: str, value: object) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, Mapping):
        value = [f"{key}={','.join(map(str, items_of(own)))}" for key, own in value.items()]
    for item in items_of(value):
        if item is True:
            yield flag
        elif item is not None and item is not False and item != "":
            yield f"{flag}={item}"


def as_file(given: str | Tensor, spare_path: Path) -> str:
    if isinstance(given, str):
        return given
    np.savez(spare_path, coords=given.coords.T, data=given.values, shape=given.shape)
    return str(spare_path)


def carrier_of(function: object, name: str, path: Path) -> Path:
    """Writes a plugin that holds the function, with all that the function refers to."""
    try:
        pickled = cloudpickle.dumps(function)
    except Exception as error:
        raise InputError(f"cannot send the plugin {name} to its process: {error}") from error
    search_path = [str(Path(one).absolute()) for one in sys.path]
    path.write_text(CARRIER.format(search_path=search_path, pickled=pickled), encoding="utf-8")
    return path


def plugin_words(given: object, folder: Path) -> list[object]:
    named = given.items() if isinstance(given, Mapping) else [("", one) for one in items_of(given)]
    words = []
    for number, (name, one) in enumerate(named):
        if callable(one):
            name = name or getattr(one, "__name__", "mine").strip("<>")
            one = carrier_of(one, name, folder / f"plugin{number}.py")
        words.append(f"{name}={one}" if name else one)
    return words


def defaults_for(inputs: list[str | Tensor]) -> dict[str, Any]:
    """So that a tensor in memory is timed as `prepare` would prepare it."""
    tensors = [one for one in inputs if isinstance(one, Tensor)]
    if len(tensors) < len(inputs):
        return {}
    defaults = {}
    if {one.order for one in tensors} == {2}:
        defaults["compact"] = "never"
    for name in ("f32", "c64"):
        if {one.values.dtype for one in tensors} == {TYPES[name]}:
            defaults["dtype"] = name
    return defaults


def with_keywords(message: str) -> str:
    """Writes --min-time as `min_time`, except in a quoted command or a compiler's output."""

    def reworded(found: re.Match[str]) -> str:
        if found["flag"] is None:
            return found[0]
        name = found["flag"].replace("-", "_")
        return f'{name}="{found["value"]}"' if found["value"] else f"`{name}`"

    kept = r"`[^`]*`|'spbench [^']*'|\n(?s:.*)"
    flag = r"(?P<quote>')?(?<![\w/-])--(?P<flag>[a-z][a-z0-9-]*)(?(quote)(?: (?P<value>[^' ]+))?')"
    return re.sub(f"{kept}|{flag}", reworded, message)


def run_on_every_cpu(command: list[str]) -> subprocess.CompletedProcess[str]:
    """With OMP_PROC_BIND set, OpenMP has pinned this thread, and a child would inherit its core."""
    own_cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, _native.allowed_cpus())
    try:
        return subprocess.run(
            command, capture_output=True, text=True, errors="backslashreplace", env=environment()
        )
    finally:
        os.sched_setaffinity(0, own_cpus)


def run(*tensors: Any, **options: Any) -> list[dict[str, Any]]:
    """Runs `spbench run`, and returns a dict for each case, ready for `pandas.DataFrame`.

        run("nips.tns", format=["csr", "slim"], threads=[2], min_time=0.5, cold=True)

    A tensor is a path, or anything that `prepare` takes. Each option is the command line's, with
    underscores for its dashes, so modes count from 1 here. Look at each record's "status": only a
    run with no record at all, or with every case skipped, raises an exception.

    A plugin is a file, or a function such as `spmv` in a plugin's file: `plugin={"mine": spmv}`.

    If every tensor is a matrix in memory, they keep their shapes, as in `prepare`.
    """
    if taken := options.keys() & {"emit", "o", "output", "dry_run", "resume", "help"}:
        raise TypeError(f"run returns the records, so it does not take {taken.pop()}")
    given = [one for each in tensors for one in (each if type(each) in (list, tuple) else [each])]
    inputs = [
        os.fsdecode(one) if isinstance(one, str | os.PathLike) else as_tensor(one) for one in given
    ]
    options = defaults_for(inputs) | options
    if options.get("dtype") is not None:
        dtypes = items_of(options["dtype"])
        options["dtype"] = [one if isinstance(one, str) else type_name(one) for one in dtypes]
    with tempfile.TemporaryDirectory() as folder:
        files = [as_file(one, Path(folder, f"tensor{i}.npz")) for i, one in enumerate(inputs)]
        options["plugin"] = plugin_words(options.get("plugin"), Path(folder))
        flags = [flag for pair in [("tns", files), *options.items()] for flag in flags_for(*pair)]
        command = [str(program()), "run", *flags, "--emit=json"]
        done = run_on_every_cpu(command)
    stderr = done.stderr.replace(folder + os.sep, "")
    _, *parts = re.split(r"^(note|warning|error): ", stderr, flags=re.MULTILINE)
    said = [
        (kind, with_keywords(text.strip()))
        for kind, text in zip(parts[::2], parts[1::2], strict=True)
    ]
    has_document = done.returncode >= 0 and done.stdout
    records: list[dict[str, Any]] = json.loads(done.stdout)["results"] if has_document else []
    if done.returncode != 0 and all(record["status"] == "skipped" for record in records):
        message = "\n".join(text for kind, text in said if kind == "error")
        error = ERRORS_BY_EXIT_CODE.get(done.returncode, KernelError)
        raise error(message or f"spbench ended with code {done.returncode}: {done.stderr}")
    if not has_document:
        raise InputError("the records went to a file; remove `output` from the config file")
    for kind, text in said:
        if kind != "note":
            warnings.warn(text, stacklevel=2)
    return records
