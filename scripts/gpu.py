#!/usr/bin/env python3
"""Takes spbench to a GPU machine, and tries it there.

  gpu.py bundle FOLDER   copy the program, its libraries and this script into FOLDER
  gpu.py all FOLDER      sweep, sanitize and race, keeping the tensors and the tables in FOLDER
  gpu.py sweep           check every kernel on awkward matrices
  gpu.py sanitize        the same under each of compute-sanitizer's tools
  gpu.py race FOLDER     time the FROSTT set against cuSPARSE, with a cold L2

Arguments that this script does not know go to race.py, and must follow FOLDER.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
# They must match the machine's own loader.
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|dl|rt|pthread|resolv)\.so|ld-linux")
CUDA_LIBRARIES = ("libnvrtc.so", "libnvrtc-builtins.so", "libcusparse.so", "libnvJitLink.so")
SANITIZER_TOOLS = ("memcheck", "racecheck", "initcheck", "synccheck")

Draw = Callable[[random.Random, int], float]

# Each has its rows, columns, a row's length, and a value. They give slim each of its encodings.
MATRICES: dict[str, tuple[int, int, Draw, Draw]] = {
    "single": (700, 5, lambda _, __: 1, lambda _, __: 3),
    "short": (300, 40, lambda r, _: r.randint(1, 7), lambda r, _: r.randint(-9, 9)),
    "gaps": (600, 900, lambda r, i: (100 < i < 500) * r.choice([0, 0, 5]), lambda r, _: r.random()),
    "long": (
        9,
        70000,
        lambda _, i: [256, 3, 9000, 64, 1, 31, 32, 33, 700][i],
        lambda r, _: r.choice([0.1, 0.2, 7.3]),
    ),
    "ragged": (40, 300, lambda r, _: r.randint(1, 200), lambda r, _: r.randint(1, 999)),
    "empty": (5, 7, lambda _, __: 0, lambda _, __: 0),
}
SETTINGS = [
    "--op spmv",
    "--op spmv --dtype f32 --index 64 --cold",
    "--k 16",
    "--k 12 --dtype f32",
    "--k 3 --layout col --transpose-b --dtype f32",
    "--k 33 --transpose-b --index 64",
]


def write_matrix(name: str, folder: Path) -> str:
    rows, columns, length, value = MATRICES[name]
    draws = random.Random(name)
    lines = [
        f"{row + 1} {column + 1} {value(draws, row)}\n"
        for row in range(rows)
        for column in draws.sample(range(columns), int(length(draws, row)))
    ]
    path = folder / f"{name}.mtx"
    header = f"%%MatrixMarket matrix coordinate real general\n{rows} {columns} {len(lines)}\n"
    path.write_text(header + "".join(lines))
    return str(path)


def check_setting(program: list[str], paths: list[str], setting: str) -> tuple[int, list[str]]:
    """Returns the number of cases and their faults. Only cuSPARSE may skip the empty matrix."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "results.jsonl"
        output.write_text("")
        command = [*program, "run", *paths, "--device", "cuda", "--variant", "all", "--quiet"]
        command += ["--compact", "never", "--samples", "1", "--warmup", "0", "-o", str(output)]
        done = subprocess.run([*command, *setting.split()], check=False, capture_output=True)
        records = [json.loads(line) for line in output.read_text().splitlines()]
    if records and all(record["status"] == "skipped" for record in records):
        raise SystemExit(f"every case was skipped: {records[0]['reason']}")
    faults = [
        f"  {record['name']}: {record['status']}: {record['reason']}"
        for record in records
        if record["status"] != "ok"
        and (record["tensor"], record["variant"]) != ("empty", "cusparse")
    ]
    if done.returncode != 0:
        faults.append((done.stdout + done.stderr).decode(errors="replace"))
    return len(records), faults


def gpu_can_be_shared() -> bool:
    """A GPU in exclusive mode, as many clusters set it, takes one process at a time."""
    query = ["nvidia-smi", "--query-gpu=compute_mode", "--format=csv,noheader"]
    try:
        modes = subprocess.run(query, check=True, capture_output=True, text=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return False
    return set(modes.split()) == {"Default"}


def sweep(program: list[str]) -> bool:
    """The settings run side by side where they can, because compiling takes most of the time."""
    passed = True
    processes = os.cpu_count() if gpu_can_be_shared() else 1
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(processes) as pool:
        paths = [write_matrix(name, Path(folder)) for name in MATRICES]
        outcomes = pool.map(partial(check_setting, program, paths), SETTINGS)
        for setting, (cases, faults) in zip(SETTINGS, outcomes, strict=True):
            verdict = "FAILED" if faults else "passed"
            print(f"{verdict}: {cases} cases with {setting}", *faults, sep="\n", flush=True)
            passed = passed and not faults
    return passed


def sanitize(spbench: str, sanitizer: str) -> bool:
    passed = True
    for tool in SANITIZER_TOOLS:
        print(f"\nUnder {tool}:", flush=True)
        passed &= sweep([sanitizer, "--tool", tool, "--error-exitcode", "9", spbench])
    return passed


def race(spbench: str, folder: Path, extra: list[str]) -> bool:
    command = [sys.executable, str(HERE / "race.py"), str(folder), "--spbench", spbench]
    command += ["--ours", "rows,vector,merge,slim", "--libraries", "cusparse", "--rounds", "3"]
    command += ["--device=cuda", "--cold", "--min-time=0.05", *extra]
    done = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True)
    print(done.stdout)
    (folder / "race.md").write_text(done.stdout)
    return done.returncode == 0


def bundle(spbench: str, folder: Path, toolkit: Path | None) -> None:
    libraries = folder / "lib"
    libraries.mkdir(parents=True, exist_ok=True)
    for path in (Path(spbench), HERE / "gpu.py", HERE / "race.py"):
        shutil.copy(path, folder)
    shutil.copytree(HERE / "races", folder / "races", dirs_exist_ok=True)
    linked = subprocess.run(["ldd", spbench], check=True, capture_output=True, text=True).stdout
    for name, source in re.findall(r"(\S+) => (/.*) \(", linked):
        if not SYSTEM_LIBRARIES.search(name):
            shutil.copy(source, libraries / name)
    for stem in CUDA_LIBRARIES if toolkit else ():
        # The shortest name with a version is the one that is asked for.
        found = sorted(Path(toolkit or "").glob(f"lib*/{stem}.*"), key=lambda path: len(path.name))
        if not found:
            raise SystemExit(f"{toolkit} has no {stem}; give --toolkit or --without-toolkit")
        shutil.copy(found[0], libraries)
    print(f"Copy {folder} to the GPU machine, and run there: ./gpu.py all results")


def find_program() -> str:
    if not (HERE / "spbench").exists():
        return str(HERE.parent / "build/spbench")
    paths = [str(HERE / "lib"), os.environ.get("LD_LIBRARY_PATH", "")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, paths))
    return str(HERE / "spbench")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("action", choices=["bundle", "all", "sweep", "sanitize", "race"])
    parser.add_argument("folder", metavar="FOLDER", type=Path, nargs="?")
    parser.add_argument("--spbench", default=find_program())
    nvcc = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()
    parser.add_argument("--toolkit", type=Path, default=nvcc.parent.parent, help="CUDA's folder")
    parser.add_argument("--without-toolkit", action="store_true", help="the machine has its own")
    args, extra = parser.parse_known_intermixed_args()
    if args.folder is None and args.action in ("bundle", "all", "race"):
        parser.error(f"{args.action} needs a FOLDER")
    if extra and args.action not in ("all", "race"):
        parser.error(f"unknown arguments: {' '.join(extra)}")
    if args.action == "bundle":
        toolkit = None if args.without_toolkit else args.toolkit
        bundle(args.spbench, args.folder, toolkit)
        return
    if args.action in ("all", "sweep") and not sweep([args.spbench]):
        raise SystemExit(1)
    passed = True
    if args.action in ("all", "sanitize"):
        places = os.pathsep.join([*os.get_exec_path(), str(args.toolkit / "bin")])
        if sanitizer := shutil.which("compute-sanitizer", path=places):
            passed = sanitize(args.spbench, sanitizer)
        else:
            print("NOT RUN: compute-sanitizer is neither on the PATH nor in --toolkit")
            passed = args.action == "all"
    if args.action in ("all", "race"):
        passed &= race(args.spbench, args.folder, extra)
    raise SystemExit(0 if passed else 1)


if __name__ == "__main__":
    main()
