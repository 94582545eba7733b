"""Finds the tensors of a race, and makes the synthetic ones."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# Each has its share of the real tensor's entries.
FROSTT_MODELS = {
    "nips": 1,
    "vast": 1,
    "lbnl": 1,
    "uber": 1,
    "nell2": 0.25,
    "delicious": 0.1,
    "amazon": 0.01,
}
MATRIX_MODELS = {
    "graph": ["--dims", "500000,500000", "--nnz", "10000000"],
    "stencil": ["--dims", "3000000,3000000", "--fill", "f"],
}


@dataclass
class Tensor:
    path: Path
    sizes: list[int]
    is_model: bool

    @property
    def name(self) -> str:
        return self.path.name.partition(".")[0]

    @property
    def is_square(self) -> bool:
        return len(self.sizes) == 2 and self.sizes[0] == self.sizes[1]


def files_in(folder: Path) -> list[Path]:
    suffixes = {".tns", ".mtx", ".npz"}
    return sorted(path for path in folder.glob("*") if suffixes & set(path.suffixes))


def describe(spbench: str, path: Path, is_model: bool) -> Tensor:
    command = [spbench, "info", str(path), "--no-tensor-formats", "--emit", "json", "--quiet"]
    facts = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return Tensor(path, [int(size) for size in facts["tensors"][0]["dims"].split("x")], is_model)


def make_models(spbench: str, folder: Path) -> list[Path]:
    """Writes the models that the folder lacks."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for name in FROSTT_MODELS | MATRIX_MODELS:
        path = folder / f"{name}.tns"
        paths.append(path)
        if path.exists():
            continue
        print(f"Writing the synthetic tensor {path}.", file=sys.stderr)
        scale = str(FROSTT_MODELS.get(name, 1))
        own = [spbench, "gen", *MATRIX_MODELS.get(name, ["--like", name, "--scale", scale])]
        draft = folder / f"{name}.part"
        with draft.open("wb") as file:
            subprocess.run(own, check=True, stdout=file)
        draft.rename(path)
    return paths
