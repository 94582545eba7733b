"""Races `slim` against the libraries and plain CSR in SpMV and SpMM, and against another build."""

import statistics
from collections import defaultdict
from dataclasses import dataclass, replace

from races.inputs import Tensor
from races.running import Record, Runner, milliseconds, print_row, ratio, share_of, start_table

CONDITIONS = {"Random": ["--values", "random"], "Cold": ["--cold"]}


@dataclass
class Field:
    ours: list[str]
    libraries: list[str]
    before: str | None
    conditions: dict[str, list[str]]

    @property
    def ratio_names(self) -> list[str]:
        return ["Lead", *self.conditions, *(["Before"] if self.before else [])]


def lead_of(records: dict[str, Record], field: Field) -> float:
    """Plain CSR is among the rivals, since on some CPUs it beats every library."""
    rivals = [records[name]["compute_ms"] for name in [*field.libraries, "rows"] if name in records]
    if "slim" not in records or not records.keys() & set(field.libraries):
        raise SystemExit("the race needs slim and a library to run; `spbench list` shows them")
    return float(min(rivals) / records["slim"]["compute_ms"])


def gains_over(before: str, runner: Runner, tensor: Tensor, op: str) -> dict[str, float]:
    """The two programs take turns, so that a slow minute falls on both."""
    gains = defaultdict(list)
    for _ in range(runner.rounds):
        old, new = (
            replace(runner, spbench=program, rounds=1).run_flattenings(
                tensor, "--op", op, "--variant", "slim"
            )
            for program in (before, runner.spbench)
        )
        for label in new:
            gains[label].append(old[label]["slim"]["compute_ms"] / new[label]["slim"]["compute_ms"])
    return {label: statistics.median(rounds) for label, rounds in gains.items()}


def print_tensor(runner: Runner, tensor: Tensor, op: str, field: Field) -> list[dict[str, float]]:
    """Prints a row for each flattening, and returns their ratios by name."""

    def race(ours: list[str], *arguments: str) -> dict[str, dict[str, Record]]:
        variants = ",".join(ours + field.libraries)
        return runner.run_flattenings(tensor, "--op", op, "--variant", variants, *arguments)

    cases = race(field.ours)
    ratios = {label: {"Lead": lead_of(records, field)} for label, records in cases.items()}
    for name, arguments in field.conditions.items():
        for label, records in race(["rows", "slim"], *arguments).items():
            ratios[label][name] = lead_of(records, field)
    if field.before:
        for label, gain in gains_over(field.before, runner, tensor, op).items():
            ratios[label]["Before"] = gain
    for label, records in cases.items():
        slim, rows = records["slim"], records.get("rows")
        print_row(
            [
                label,
                *(milliseconds(records.get(name)) for name in field.libraries + field.ours),
                *(ratio(ratios[label].get(name)) for name in field.ratio_names),
                share_of(slim, "limit_ms"),
                share_of(slim, "gather_limit_ms"),
                f"{slim['pack_ms'] / rows['compute_ms']:.0f}" if rows else "-",
                f"`{slim['detail']}`",
            ]
        )
    return list(ratios.values())


def summary_of(ratios: list[float]) -> str:
    return f"{statistics.geometric_mean(ratios):.2f} ({min(ratios):.2f})" if ratios else "-"


def print_products(runner: Runner, tensors: list[Tensor], op: str, field: Field) -> None:
    columns = [*field.libraries, *field.ours, *field.ratio_names, "Limit", "Gather", "Pack"]
    start_table(op, "Case", columns, ("`slim` chose",))
    groups: dict[str, list[dict[str, float]]] = defaultdict(list)
    for tensor in tensors:
        groups["Synthetic" if tensor.is_model else "Given"] += print_tensor(
            runner, tensor, op, field
        )
    if len(groups) > 1:
        groups["All"] = [case for cases in groups.values() for case in cases]

    start_table(f"{op}: the geometric mean (and the worst)", "Cases", field.ratio_names)
    for group, cases in groups.items():
        means = (summary_of([c[name] for c in cases if name in c]) for name in field.ratio_names)
        print_row([f"{group}, {len(cases)}", *means])
