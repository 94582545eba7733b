#!/usr/bin/env python3
"""Measures `spbench gate` on this machine: its false alarms, what it catches, and its time.

Both sides run the starter plugin. In the trials that should fail, the new side's plugin waits after
each product for 10% of the time that the product took, or for `--extra` percent.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parent.parent
ENTRY_POINT = "const spbench_plugin* spbench_get_plugin() {"
# More rows would not give a known slowdown, since rows that were just read come from the cache.
SLOWED_COMPUTE = """#include <chrono>
static int slowed(const spbench_problem* problem, spbench_plan* plan, const void* x, void* y) {
  const auto now = std::chrono::steady_clock::now;
  const auto start = now();
  const int status = compute(problem, plan, x, y);
  for (const auto end = start + (now() - start) * (100 + EXTRA) / 100; now() < end;) {}
  return status;
}
#define compute slowed
"""


def prepare(spbench: str, folder: Path, extra_percent: int, threads: int) -> str:
    """Returns the command whose plugin takes that much longer."""
    tensor, source = folder / "random.bin", folder / "mine.cpp"
    library = folder / f"extra{extra_percent}.so"
    shape = ["--dims", "5000,5000", "--nnz", "100000"]
    subprocess.run([spbench, "gen", "--quiet", *shape, "-o", tensor], check=True)
    starter = subprocess.check_output([spbench, "source", "--starter"], text=True)
    if ENTRY_POINT not in starter:
        raise SystemExit("the starter has changed, so this script cannot slow it down")
    source.write_text(starter.replace(ENTRY_POINT, SLOWED_COMPUTE + ENTRY_POINT))
    flags = ["-std=c++17", "-O3", "-march=native", "-fopenmp", "-fPIC", "-shared", "-DSPBENCH_K=1"]
    flags += [f"-DEXTRA={extra_percent}", f"-I{ROOT / 'include'}"]
    subprocess.run(["c++", *flags, source, "-o", library], check=True)
    case = ["--plugin", f"mine={library}", "--variant", "mine", "--threads", str(threads)]
    # The trials start some 30,000 runs, so each does without a worker and without a compiler.
    quick = ["--min-time", "0.005", "--in-process", "--cxx", "false"]
    return shlex.join([spbench, "run", str(tensor), *case, *quick])


def run_gates(spbench: str, old: str, new: str, count: int, title: str) -> None:
    """Prints a row of the table."""
    verdicts: Counter[str] = Counter()
    seconds, ratios, failures = [], [], 0
    for _ in range(count):
        start = time.monotonic()
        command = [spbench, "gate", "--old", old, "--new", new, "--emit", "json", "--quiet"]
        done = subprocess.run(command, check=False, stdout=subprocess.PIPE)
        seconds.append(time.monotonic() - start)
        if done.returncode > 1:
            raise SystemExit(done.returncode)
        failures += done.returncode
        for case in json.loads(done.stdout)["cases"]:
            verdicts[case["verdict"]] += 1
            ratios.append(case["ratio"])
        print(f"{title}: {dict(verdicts)} after {sum(seconds):.0f} s", file=sys.stderr)
    tally = ", ".join(f"{verdict} {times}" for verdict, times in sorted(verdicts.items()))
    times = f"{statistics.median(seconds):.0f} | {max(seconds):.0f}"
    ratio = statistics.median(ratios)
    print(f"| {title} | {count} | {failures} | {ratio:.3f} | {times} | {tally} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spbench", default=str(ROOT / "build/spbench"))
    parser.add_argument("--same", type=int, default=300, help="gates of a command against itself")
    parser.add_argument("--slower", type=int, default=20, help="gates with a slowdown")
    parser.add_argument("--extra", type=int, default=10, help="the slowdown, in percent")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    print("| New side | Gates | Failed | Median ratio | Median, s | Longest, s | Verdicts |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | --- |", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        old, longer = (
            prepare(args.spbench, Path(folder), extra, args.threads) for extra in (0, args.extra)
        )
        if args.slower:
            run_gates(args.spbench, old, longer, args.slower, f"{args.extra}% slower")
        if args.same:
            run_gates(args.spbench, old, old, args.same, "The same")


if __name__ == "__main__":
    main()
