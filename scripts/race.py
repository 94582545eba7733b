#!/usr/bin/env python3
"""Races spbench's kernels against the libraries, and prints the tables of docs/performance.md.

FOLDER holds the tensors as NAME.tns. Those that it lacks are written by `spbench gen --like`, or by
the generator that --standin names. Arguments that this script does not know, such as
--values=random or --dtype=f32, go to `spbench run`.
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# With the share of the real tensor's entries.
FROSTT_SET = {
    "nips": 1,
    "vast": 1,
    "lbnl": 1,
    "uber": 1,
    "nell2": 0.25,
    "delicious": 0.1,
    "amazon": 0.01,
}
OTHERS = {"graph": 1, "stencil": 1}
LIBRARIES = "eigen,mkl,graphblas,librsb"


def find_tensors(args: argparse.Namespace) -> list[Path]:
    args.folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for name, scale in (FROSTT_SET | OTHERS).items():
        path = args.folder / f"{name}.tns"
        if not path.exists() and args.standin:
            draft = path.with_suffix(".part")
            with draft.open("wb") as file:
                subprocess.run([args.standin, name, str(scale)], check=True, stdout=file)
            draft.rename(path)
        elif not path.exists() and name in FROSTT_SET:
            model = ["--like", name, "--scale", str(scale)]
            subprocess.run([args.spbench, "gen", *model, "-o", str(path)], check=True)
            print(f"{name} is from `gen --like`, whose rows are less skewed than FROSTT's.")
        if path.exists():
            paths.append(path)
    return paths


def run(path: Path, op: str, args: argparse.Namespace, extra: list[str]) -> dict[str, Record]:
    """The cases that were timed, by variant. A skip is no error, but a wrong result is."""
    command = [args.spbench, "run", "--tns", str(path), "--op", op, "--emit", "json", "--quiet"]
    command += ["--variant", f"{args.ours},{args.libraries}", "--threads", str(args.threads)]
    command += ["--rounds", str(args.rounds), *extra]
    done = subprocess.run(command, check=False, stdout=subprocess.PIPE)
    if done.returncode not in (0, 4):
        raise SystemExit(done.returncode)
    records = json.loads(done.stdout)["results"]
    return {record["variant"]: record for record in records if record["status"] == "ok"}


def milliseconds(record: Record | None) -> str:
    if record is None:
        return "-"
    return (
        f"{record['compute_ms']:.3g}"
        if record["compute_ms"] < 100
        else f"{record['compute_ms']:.0f}"
    )


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_table(op: str, paths: list[Path], args: argparse.Namespace, extra: list[str]) -> None:
    ours, libraries = args.ours.split(","), args.libraries.split(",")
    print(f"\n### {op}\n")
    print_row(["Tensor", *libraries, *ours, "Lead", "Of limit", "Pack", "`slim` chose"])
    print_row(["---", *["---:"] * (len(libraries) + len(ours) + 3), "---"])
    leads = {}
    for path in paths:
        records = run(path, op, args, extra)
        best_ours, best_library = (
            min((records[name]["compute_ms"] for name in names if name in records), default=None)
            for names in (ours, libraries)
        )
        if best_ours is None or best_library is None or not {"slim", "rows"} <= records.keys():
            raise SystemExit(f"{path}: the race needs slim, rows and a library to run")
        leads[path.stem] = best_library / best_ours
        slim = records["slim"]
        print_row(
            [
                path.stem,
                *(milliseconds(records.get(name)) for name in libraries + ours),
                f"**{leads[path.stem]:.2f}**",
                f"{slim['limit_ms'] / slim['compute_ms']:.0%}",
                f"{slim['pack_ms'] / records['rows']['compute_ms']:.1f}",
                f"`{slim['detail']}`",
            ]
        )
    mean = statistics.geometric_mean(lead for name, lead in leads.items() if name in FROSTT_SET)
    print(f"\nThe lead's geometric mean over the FROSTT set is **{mean:.2f}**.")
    weakest = min(FROSTT_SET, key=lambda name: leads[name])
    print(f"It is lowest on {weakest}, at {leads[weakest]:.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--spbench", default=str(Path(__file__).parent.parent / "build/spbench"))
    parser.add_argument("--standin", metavar="PROGRAM", help="prints a tensor, given NAME SCALE")
    parser.add_argument("--op", default="spmv,spmm")
    parser.add_argument("--ours", default="rows,sell,slim")
    parser.add_argument("--libraries", default=LIBRARIES)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    args, extra = parser.parse_known_args()
    paths = find_tensors(args)
    for op in args.op.split(","):
        print_table(op, paths, args, extra)


if __name__ == "__main__":
    main()
