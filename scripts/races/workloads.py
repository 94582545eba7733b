"""The tables that compare spbench's own kernels: formats, other workloads and orderings."""

import json
import subprocess

from races.inputs import Tensor
from races.running import Runner, milliseconds, option_of, print_row, ratio, share_of, start_table


def print_formats(runner: Runner, tensors: list[Tensor]) -> None:
    """Each cell is the speed-up over `rows`."""
    common = ["balanced", "merge", "segmented", "csc", "ell", "sell", "bsr", "dia", "levels"]
    for op, variants in (("spmv", [*common, "slim"]), ("spmm", ["features", *common, "slim"])):
        start_table(f"formats, {op}", "Tensor", ["`rows`, ms", *variants])
        for tensor in tensors:
            records = runner.run(tensor, "--op", op, "--variant", ",".join(["rows", *variants]))
            by_name = {record["variant"]: record for record in records}
            rows = by_name["rows"]
            gains = {name: rows["compute_ms"] / own["compute_ms"] for name, own in by_name.items()}
            print_row([tensor.name, milliseconds(rows), *(ratio(gains.get(v)) for v in variants)])


def print_mul(runner: Runner, tensors: list[Tensor]) -> None:
    """Each cell is the share of the streaming limit."""
    broadcasts = ["row", "col", "none"]
    start_table("mul", "Tensor", [f"`{broadcast}`" for broadcast in broadcasts])
    for tensor in tensors:
        cells = []
        for broadcast in broadcasts:
            records = runner.run(
                tensor, "--op", "mul", "--variant", "balanced", "--broadcast", broadcast
            )
            cells.append(share_of(records[0] if records else None, "limit_ms"))
        print_row([tensor.name, *cells])


def print_sddmm(runner: Runner, tensors: list[Tensor]) -> None:
    start_table("sddmm", "Tensor", ["`balanced`, ms", "`slim`, ms", "Lead"])
    for tensor in tensors:
        records = runner.run(tensor, "--op", "sddmm", "--variant", "balanced,slim")
        by_name = {record["variant"]: record for record in records}
        balanced, slim = by_name["balanced"], by_name["slim"]
        lead = balanced["compute_ms"] / slim["compute_ms"]
        print_row([tensor.name, milliseconds(balanced), milliseconds(slim), ratio(lead)])


def print_gcn(runner: Runner, tensors: list[Tensor]) -> None:
    """Each cell is a step's milliseconds."""
    arguments = ["--op", "gcn", "--k", "64", "--variant", "features,rows,slim,mkl"]
    for tensor in (tensor for tensor in tensors if tensor.is_square):
        kernels: dict[str, dict[str, str]] = {}
        for layout in ("col", "row"):
            for record in runner.run(tensor, *arguments, "--layout", layout):
                step = record["op"].partition("/")[2] or "whole"
                own = kernels.setdefault(f"{layout}, `{record['variant']}`", {})
                own[step] = milliseconds(record)
        steps = list(next(iter(kernels.values()), {}))
        start_table(f"gcn, {tensor.name}", "Layout and kernel", steps)
        for label, times in kernels.items():
            print_row([label, *(times[step] for step in steps)])


def print_orderings(runner: Runner, tensors: list[Tensor]) -> None:
    """The products' cells are their speed-ups over the file's own order."""
    methods = "amd,rcm,degree"
    kernels = [(op, variant) for op in ("spmv", "spmm") for variant in ("rows", "slim", "mkl")]
    facts = ["Seconds", "Bandwidth, after / before", "Fill, after / before"]
    start_table("orderings", "Ordering", [*facts, *(f"{op} `{name}`" for op, name in kernels)])
    for tensor in (tensor for tensor in tensors if tensor.is_square):
        command = [runner.spbench, "order", str(tensor.path), "--method", methods, "--emit", "json"]
        done = subprocess.run(command, check=True, stdout=subprocess.PIPE)
        records = runner.run(
            tensor, "--op", "spmv,spmm", "--variant", "rows,slim,mkl", f"--reorder=none,{methods}"
        )
        ms = {(option_of(r, "reorder"), r["op"], r["variant"]): r["compute_ms"] for r in records}
        for ordering in json.loads(done.stdout)["orderings"]:
            method = ordering["method"]
            changes = (
                ordering[f"{fact}_after"] / max(ordering[f"{fact}_before"], 1)
                for fact in ("bandwidth", "fill")
            )
            gains = (
                ms[("", *kernel)] / ms[(method, *kernel)] if (method, *kernel) in ms else None
                for kernel in kernels
            )
            seconds = ordering["order_ms"] / 1000
            print_row([f"{tensor.name}, {method}", *map(ratio, (seconds, *changes, *gains))])
