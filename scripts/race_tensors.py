#!/usr/bin/env python3
"""Races MTTKRP and CP-ALS against ALTO and SPLATT, and prints the tables of docs/performance.md.

Give it plain .tns files and the two programs, which you have built yourself. Each round runs every
program once on a tensor, and a table has the median of the rounds. The first round tries several of
SPLATT's settings, and the later ones only the best. Arguments that this script does not know, such
as --dtype=f32, go to `spbench run`.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

SPLATT_SETTINGS = ["--csf all", "--csf two", "--csf two --tile"]
PEERS = ["ALTO", "SPLATT"]
UNITS = {"B": 1, "KB": 2**10, "MB": 2**20, "GB": 2**30, "TB": 2**40}


@dataclass
class Outcome:
    """Milliseconds by operation and then by program, one for each round."""

    times: dict[str, dict[str, list[float]]]
    bytes_stored: dict[str, float]
    splatt_settings: list[str]


def output_of(command: list[str], args: argparse.Namespace) -> str:
    # A BLAS with a thread pool of its own would fight the OpenMP threads for the cores.
    settings = {
        "OMP_NUM_THREADS": str(args.threads),
        "OMP_PROC_BIND": "close",
        "OMP_PLACES": "cores",
        "OPENBLAS_NUM_THREADS": "1",
    }
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, env=os.environ | settings
    ).stdout


def milliseconds_in(pattern: str, text: str) -> list[float]:
    found = re.findall(pattern, text)
    if not found:
        raise SystemExit(f"this output has nothing like {pattern}:\n{text}")
    return [1000 * float(seconds) for seconds in found]


def run_spbench(path: Path, args: argparse.Namespace, extra: list[str], outcome: Outcome) -> int:
    """Returns the bits that ALTO needs for the tensor's indices."""
    command = [args.spbench, "run", "--tns", str(path), "--emit", "json", "--quiet", *extra]
    command += ["--rank", str(args.rank), "--threads", str(args.threads), "--min-time", "1"]
    for op, variants in (("mttkrp", args.ours), ("cp", "slim")):
        done = subprocess.run(
            [*command, "--op", op, "--variant", variants], check=True, stdout=subprocess.PIPE
        )
        for record in json.loads(done.stdout)["results"]:
            outcome.times[op][record["variant"]].append(record["compute_ms"])
            if op == "mttkrp":
                outcome.bytes_stored[record["variant"]] = record["format_bytes"]
    return sum((int(size) - 1).bit_length() for size in record["dims"].split("x"))


def run_alto(program: str, path: Path, args: argparse.Namespace, outcome: Outcome) -> None:
    command = [program, "-i", str(path), "--rank", str(args.rank), "-m", str(args.iterations)]
    benchmark = output_of([*command, "-p", "-t", "-1"], args)
    alone = milliseconds_in(r"ALTO runtime:\s+([\d.]+)", benchmark)[0] / args.iterations
    decomposition = output_of([*command, "-e", "1e-300"], args)
    within = milliseconds_in(r"time\(for MTTKRP\): [\d.]+ s \(([\d.]+) s", decomposition)
    whole = milliseconds_in(r"time\(for MTTKRP\): ([\d.]+) s", decomposition)
    outcome.times["mttkrp"]["ALTO"].append(min(alone, statistics.median(within)))
    outcome.times["cp"]["ALTO"].append(statistics.median(whole))


def run_splatt(path: Path, args: argparse.Namespace, outcome: Outcome) -> None:
    command = [args.splatt, "cpd", str(path), "-r", str(args.rank), "-t", str(args.threads)]
    command += ["-i", str(args.iterations), "--tol", "0", "--nowrite", "--seed", "1", "-v"]
    products, iterations = {}, {}
    for settings in outcome.splatt_settings:
        text = output_of([*command, *settings.split()], args)
        whole = milliseconds_in(r"its =\s+\d+ \(([\d.]+)s\)", text)
        iterations[settings] = statistics.median(whole)
        # It prints only a total for MTTKRP, and its first iteration is often much slower.
        share = milliseconds_in(r"MTTKRP\s+([\d.]+)s", text)[0] / sum(whole)
        products[settings] = share * min(iterations[settings], statistics.mean(whole))
        if settings == "--csf all":
            number, unit = re.findall(r"CSF-STORAGE=([\d.]+)(\w+)", text)[0]
            outcome.bytes_stored["SPLATT"] = float(number) * UNITS[unit]
    outcome.times["mttkrp"]["SPLATT"].append(min(products.values()))
    outcome.times["cp"]["SPLATT"].append(min(iterations.values()))
    outcome.splatt_settings = [min(products, key=lambda settings: products[settings])]


def race(path: Path, args: argparse.Namespace, extra: list[str]) -> Outcome:
    outcome = Outcome({op: defaultdict(list) for op in ("mttkrp", "cp")}, {}, SPLATT_SETTINGS)
    for _ in range(args.rounds):
        bits = run_spbench(path, args, extra, outcome)
        if bits > 64 and not args.alto128:
            raise SystemExit(f"{path} needs {bits} bits for its indices, so pass --alto128")
        run_alto(args.alto if bits <= 64 else args.alto128, path, args, outcome)
        run_splatt(path, args, outcome)
    return outcome


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |")


def print_table(op: str, outcomes: dict[str, Outcome], ours: list[str]) -> None:
    programs = PEERS + ours
    memory = ["Memory"] if op == "mttkrp" else []
    print(f"\n### {op}\n")
    print_row(["Tensor", *PEERS, *(f"`{name}`" for name in ours), "Lead", *memory])
    print_row(["---", *["---:"] * (len(programs) + 1 + len(memory))])
    leads = {}
    for name, outcome in outcomes.items():
        medians = {program: statistics.median(outcome.times[op][program]) for program in programs}
        leads[name] = min(medians[peer] for peer in PEERS) / medians["slim"]
        share = outcome.bytes_stored["slim"] / outcome.bytes_stored["SPLATT"]
        times = [f"{ms:.1f}" if ms < 100 else f"{ms:.0f}" for ms in medians.values()]
        print_row([name, *times, f"**{leads[name]:.2f}**", *(f"{share:.0%}" for _ in memory)])
    weakest = min(leads, key=lambda name: leads[name])
    print(f"\nThe lead's geometric mean is **{statistics.geometric_mean(leads.values()):.2f}**.")
    print(f"It is lowest on {weakest}, at {leads[weakest]:.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("tensors", metavar="FILE", type=Path, nargs="+")
    parser.add_argument("--spbench", default=str(Path(__file__).parent.parent / "build/spbench"))
    parser.add_argument("--alto", metavar="PROGRAM", required=True, help="ALTO's cpd64")
    parser.add_argument("--alto128", metavar="PROGRAM", help="its cpd128, for wider indices")
    parser.add_argument("--splatt", metavar="PROGRAM", required=True)
    parser.add_argument("--ours", default="slim", help="variants for MTTKRP, with slim among them")
    parser.add_argument("--rank", type=int, default=16)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--iterations", type=int, default=5, help="in each run of a peer")
    args, extra = parser.parse_known_args()
    if "slim" not in args.ours.split(","):
        parser.error("--ours must include slim")
    outcomes = {path.stem: race(path, args, extra) for path in args.tensors}
    print_table("mttkrp", outcomes, args.ours.split(","))
    print_table("cp", outcomes, ["slim"])


if __name__ == "__main__":
    main()
