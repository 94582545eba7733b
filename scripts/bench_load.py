#!/usr/bin/env python3
"""Measures how fast spbench loads, beside NumPy and SciPy, and prints Markdown tables.

Each FILE is a plain, sorted FROSTT file of a million entries or more. It needs numpy and scipy,
and the programs shuf, gzip and igzip (Debian's isal). The copies that it makes go under $TMPDIR.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

Record = dict[str, Any]


def run_spbench(program: str, path: Path, threads: int) -> Record:
    command = [program, "run", "--tns", str(path), "--format", "csr", "--samples", "1"]
    command += ["--threads", str(threads), "--emit", "json", "--quiet"]
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    record: Record = json.loads(output)["results"][0]
    return record


def load_with_numpy(path: Path, order: int) -> int:
    """Returns the entry count. Integer columns make loadtxt about three times as fast."""
    table = np.loadtxt(path, dtype=[("index", np.int64, (order,)), ("value", np.float64)])
    index = table["index"] - 1
    sizes = index.max(axis=0) + 1
    rows = np.ravel_multi_index(tuple(index[:, :-1].T), tuple(sizes[:-1]))
    if np.prod(sizes[:-1]) > len(rows):
        rows = np.unique(rows, return_inverse=True)[1]
    return int(scipy.sparse.csr_array((table["value"], (rows, index[:, -1]))).nnz)


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def warm(path: Path) -> Path:
    """Brings the file into the page cache."""
    with path.open("rb") as file:
        while file.read(1 << 24):
            pass
    return path


class Race:
    """All the measurements on one tensor."""

    def __init__(self, program: str, plain: Path, threads: int, folder: Path) -> None:
        self.program, self.plain, self.threads = program, plain, threads
        self.record = run_spbench(program, plain, threads)
        self.shuffled, self.gzipped = folder / "shuffled.tns", folder / "gzipped.tns.gz"
        self.tenth, self.market = folder / "tenth.tns", folder / "market.mtx"
        with self.shuffled.open("wb") as target:
            subprocess.run(["shuf", "--", plain], stdout=target, check=True)
        with self.gzipped.open("wb") as target:
            subprocess.run(["gzip", "-c", "--", plain], stdout=target, check=True)
        with plain.open("rb") as source, self.tenth.open("wb") as target:
            target.writelines(itertools.islice(source, self.record["nnz"] // 10))
        if self.record["order"] == 2:
            subprocess.run([program, "convert", plain, self.market], check=True)
        os.sync()
        self.peaks: dict[Path, int] = {}

    def ours(self, path: Path) -> float:
        record = run_spbench(self.program, warm(path), self.threads)
        if path != self.tenth and record["fingerprint"] != self.record["fingerprint"]:
            sys.exit(f"{path} does not hold the entries of {self.plain}")
        self.peaks[path] = max(self.peaks.get(path, 0), record["peak_rss_bytes"])
        return float(record["load_ms"] + record["flatten_ms"])

    def numpy(self) -> float:
        def load() -> None:
            if load_with_numpy(self.plain, self.record["order"]) != self.record["nnz"]:
                sys.exit(f"NumPy and spbench count different entries in {self.plain}")

        warm(self.plain)
        return milliseconds(load)

    def one_round(self) -> dict[str, float]:
        times = {"numpy": self.numpy(), "plain": self.ours(self.plain)}
        times["tenth"] = self.ours(self.tenth)
        times["shuffled"] = self.ours(self.shuffled)
        times["gzipped"] = self.ours(self.gzipped)
        inflate = ["igzip", "-t", str(warm(self.gzipped))]
        times["inflate"] = milliseconds(lambda: subprocess.run(inflate, check=True))
        if self.market.exists():
            times["market"] = self.ours(self.market)
            times["mmread"] = milliseconds(lambda: scipy.io.mmread(self.market))
        return times

    def results(self, rounds: int) -> dict[str, str]:
        """Medians over the rounds. A ratio is taken within each round, since the machine drifts."""
        measured = [self.one_round() for _ in range(rounds)]

        def ms(key: str) -> str:
            return f"{statistics.median(t[key] for t in measured):,.0f}"

        def ratio(key: str, *over: str) -> str:
            ratios = (t[key] / max(t[other] for other in over) for t in measured)
            return f"{statistics.median(ratios):.2f}"

        nnz = self.record["nnz"]
        results = {
            "Entries": f"{nnz:,}",
            "spbench, ms": ms("plain"),
            "NumPy and SciPy, ms": ms("numpy"),
            "NumPy and SciPy over spbench": ratio("numpy", "plain"),
            "Shuffled over sorted": ratio("shuffled", "plain"),
            "Inflating alone, ms": ms("inflate"),
            "Gzipped over the larger of inflating and plain": ratio("gzipped", "inflate", "plain"),
            "The whole file over its first tenth": ratio("plain", "tenth"),
            "Peak bytes an entry, sorted": f"{self.peaks[self.plain] / nnz:.1f}",
            "Peak bytes an entry, shuffled": f"{self.peaks[self.shuffled] / nnz:.1f}",
        }
        if self.market.exists():
            results["As `.mtx`: spbench, ms"] = ms("market")
            results["As `.mtx`: `mmread` over spbench"] = ratio("mmread", "market")
        return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+")
    parser.add_argument("--spbench", default=str(Path(__file__).parent.parent / "build/spbench"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    # mmread takes every CPU that it may, so both sides are confined alike.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.threads])

    columns = []
    for path in args.files:
        with tempfile.TemporaryDirectory() as folder:
            race = Race(args.spbench, path.resolve(), args.threads, Path(folder))
            columns.append(race.results(args.rounds))
    print("| |", " | ".join(path.stem for path in args.files), "|")
    print("| --- |" + " ---: |" * len(columns))
    for label in max(columns, key=len):
        print(f"| {label} |", " | ".join(column.get(label, "") for column in columns), "|")
    print(f"\nNumPy {np.__version__}, SciPy {scipy.__version__}")


if __name__ == "__main__":
    main()
