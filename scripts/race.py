#!/usr/bin/env python3
"""Measures the tables of the manual on a folder of tensors, and prints them as Markdown.

    scripts/race.py tensors/                       # every mode of your .tns, .mtx and .npz files
    scripts/race.py models/                        # a new folder is filled by `spbench gen`
    scripts/race.py tensors/ --models models/ --tables all

Give the folder first. Later arguments that this script does not know, such as --dtype=f32, go to
`spbench run`. The synthetic tensors take about 2 GB.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from races import workloads
from races.inputs import FROSTT_MODELS, MATRIX_MODELS, Tensor, describe, files_in, make_models
from races.products import CONDITIONS, Field, print_products
from races.running import Runner

SCRIPTS = Path(__file__).parent
WORKLOAD_TABLES = {
    "formats": workloads.print_formats,
    "mul": workloads.print_mul,
    "sddmm": workloads.print_sddmm,
    "gcn": workloads.print_gcn,
    "orderings": workloads.print_orderings,
}
TABLES = ["products", *WORKLOAD_TABLES, "loading"]


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        description=__doc__, allow_abbrev=False, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("folder", metavar="FOLDER", type=Path)
    add("--models", metavar="FOLDER", type=Path, help="also race synthetic tensors, kept here")
    add("--tables", default="products", help=f"all, or some of {','.join(TABLES)}")
    add("--spbench", metavar="PROGRAM", default=str(SCRIPTS.parent / "build/spbench"))
    add("--before", metavar="PROGRAM", help="another spbench, to compare the two slims")
    add("--brief", action="store_true", help="leave out random values and cold caches")
    add("--op", default="spmv,spmm")
    add("--ours", default="rows,slim")
    add("--libraries", default="eigen,mkl,graphblas,librsb")
    add("--threads", type=int, default=2)
    add("--rounds", type=int, default=5)
    args, extra = parser.parse_known_args()
    args.tables = TABLES if args.tables == "all" else args.tables.split(",")
    for name in set(args.tables) - set(TABLES):
        parser.error(f"there is no table '{name}'; the tables are {', '.join(TABLES)}")
    return args, extra


def find_tensors(args: argparse.Namespace) -> list[Tensor]:
    given, models = files_in(args.folder), args.models
    model_files = {f"{name}.tns" for name in FROSTT_MODELS | MATRIX_MODELS}
    if not models and (not given or model_files <= {path.name for path in given}):
        models = args.folder
    made = make_models(args.spbench, models) if models else []
    paths = [path for path in given if path not in made] + made
    return [describe(args.spbench, path, path in made) for path in paths]


def print_loading(tensors: list[Tensor], args: argparse.Namespace) -> None:
    """The other loaders read only plain .tns files."""
    files = [str(tensor.path) for tensor in tensors if tensor.path.suffix == ".tns"]
    if not files:
        raise SystemExit("the table `loading` needs a plain .tns file")
    command = [sys.executable, str(SCRIPTS / "bench_load.py"), *files, "--spbench", args.spbench]
    print(flush=True)
    subprocess.run([*command, f"--threads={args.threads}", f"--rounds={args.rounds}"], check=True)


def main() -> None:
    args, extra = parse_arguments()
    tensors = find_tensors(args)
    runner = Runner(args.spbench, args.threads, args.rounds, extra)
    for table in args.tables:
        if table == "products":
            field = Field(
                args.ours.split(","),
                args.libraries.split(","),
                args.before,
                {} if args.brief else CONDITIONS,
            )
            for op in args.op.split(","):
                print_products(runner, tensors, op, field)
        elif table == "loading":
            print_loading(tensors, args)
        else:
            WORKLOAD_TABLES[table](runner, tensors)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"race.py: {error}") from error
