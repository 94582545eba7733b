"""Runs spbench, and prints Markdown."""

import json
import subprocess
from dataclasses import dataclass
from typing import Any

from races.inputs import Tensor

Record = dict[str, Any]


@dataclass
class Runner:
    spbench: str
    threads: int
    rounds: int
    extra: list[str]

    def run(self, tensor: Tensor, *arguments: str) -> list[Record]:
        """Returns the cases that were timed. A skip is no error, but a wrong result is."""
        command = [self.spbench, "run", "--tns", str(tensor.path), "--emit", "json", "--quiet"]
        command += ["--threads", str(self.threads), "--rounds", str(self.rounds)]
        done = subprocess.run(
            [*command, *arguments, *self.extra], check=False, stdout=subprocess.PIPE
        )
        every_case_skipped = 4
        if done.returncode not in (0, every_case_skipped):
            raise SystemExit(done.returncode)
        records = json.loads(done.stdout)["results"] if done.stdout else []
        return [record for record in records if record["status"] == "ok"]

    def run_flattenings(self, tensor: Tensor, *arguments: str) -> dict[str, dict[str, Record]]:
        """Returns the records by flattening, as "kjv 2", and then by variant. A model is large, so
        only its last mode becomes the columns."""
        is_chosen = any(word.startswith("--col-modes") for word in self.extra)
        modes = [] if tensor.is_model or is_chosen else ["--col-modes", "each"]
        cases: dict[str, dict[str, Record]] = {}
        for record in self.run(tensor, *modes, *arguments):
            label = f"{tensor.name} {option_of(record, 'col-modes')}".strip()
            cases.setdefault(label, {})[record["variant"]] = record
        return cases


def option_of(record: Record, name: str) -> str:
    """Returns an empty string if the option is at its default."""
    return str(record["name"].partition(f"/{name}=")[2].partition("/")[0])


def milliseconds(record: Record | None) -> str:
    if record is None:
        return "-"
    ms = record["compute_ms"]
    return f"{ms:.3g}" if ms < 100 else f"{ms:.0f}"


def ratio(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def share_of(record: Record | None, limit: str) -> str:
    if record is None or record[limit] is None:
        return "-"
    return f"{record[limit] / record['compute_ms']:.0%}"


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def start_table(title: str, label: str, numbers: list[str], texts: tuple[str, ...] = ()) -> None:
    print(f"\n### {title}\n")
    print_row([label, *numbers, *texts])
    print_row(["---", *["---:"] * len(numbers), *["---"] * len(texts)])
