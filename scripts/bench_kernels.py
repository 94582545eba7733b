#!/usr/bin/env python3
"""Races slim against plain CSR on each FILE, and prints a Markdown table.

Each ratio is taken within one run of spbench. Arguments that this script does not know, such as
--k=16 or --values=random, go to `spbench run`.
"""

import argparse
import json
import statistics
import subprocess
from pathlib import Path


def table_row(command: list[str], runs: int) -> str:
    results = []
    for _ in range(runs):
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        results.append(json.loads(output)["results"])
    plain = [rows["compute_ms"] for rows, _ in results]
    slim = [slim["compute_ms"] for _, slim in results]
    ratios = [theirs / ours for theirs, ours in zip(plain, slim, strict=True)]
    record = results[0][1]
    cells = [
        record["tensor"],
        f"{record['nnz'] / 1e6:.1f} M",
        f"{statistics.median(plain):.3g}",
        f"{statistics.median(slim):.3g}",
        f"{statistics.median(ratios):.2f}",
        f"{min(ratios):.2f} to {max(ratios):.2f}",
        f"`{record['detail']}`",
    ]
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("files", metavar="FILE", nargs="+")
    parser.add_argument("--spbench", default=str(Path(__file__).parent.parent / "build/spbench"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=7)
    args, extra = parser.parse_known_args()

    print("| Tensor | Entries | `rows`, ms | `slim`, ms | Ratio | Range | `slim` chose |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | --- |")
    for path in args.files:
        command = [args.spbench, "run", "--tns", path, "--variant", "rows,slim", "--emit", "json"]
        print(table_row([*command, "--threads", str(args.threads), *extra], args.runs), flush=True)


if __name__ == "__main__":
    main()
