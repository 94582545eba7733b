#!/usr/bin/env python3
"""Measures the Python package, and prints Markdown tables.

    pip install . scipy pyttb tensorly sparse
    scripts/bench_python.py FOLDER_OF_TENSORS

`products` times `apply` against the `compute_ms` of `spbench run`, and `a @ x` against SciPy.
`cp` times whole calls of `spbench.cp`, pyttb's `cp_als` and TensorLy's sparse `parafac`.
"""

import argparse
import math
import multiprocessing
import resource
import signal
import statistics
import timeit
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

import spbench
from races.inputs import files_in

RANDOM = np.random.default_rng(1)
RANK = 16
MEMORY_LIMIT = 16 << 30


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row("---", *["---:"] * (len(titles) - 1))


def median_ms(call: Callable[[], object], seconds: float = 0.1) -> float:
    first = timeit.timeit(call, number=1)
    return 1000 * statistics.median(timeit.repeat(call, number=1, repeat=3 + int(seconds / first)))


def as_csr(tensor: spbench.Tensor, a: spbench.PreparedMatrix) -> Any:
    """The same stored rows and columns, for SciPy."""

    def stored(modes: tuple[int, ...], coords: Any) -> Any:
        sizes = [tensor.shape[mode] for mode in modes]
        keys = np.ravel_multi_index(tuple(tensor.coords[:, modes].T), sizes)
        found = np.searchsorted(np.ravel_multi_index(tuple(coords.T), sizes), keys)
        return found.astype(np.int32)

    places = stored(a.row_modes, a.row_coords), stored(a.col_modes, a.col_coords)
    return scipy.sparse.csr_array((tensor.values, places), shape=a.shape)


def race_product(path: Path, tensor: spbench.Tensor, k: int, threads: int, rounds: int) -> None:
    a = spbench.prepare(tensor, k=k, threads=threads)
    theirs = as_csr(tensor, a)
    x = RANDOM.random((a.shape[1], k) if k > 1 else a.shape[1])
    y = np.empty_like(theirs @ x)
    np.testing.assert_allclose(a.apply(x, out=y), theirs @ x, rtol=1e-10)
    aligned_x, aligned_y = spbench.empty(x.shape), spbench.empty(y.shape)
    aligned_x[...] = x
    case: dict[str, Any] = {"variant": a.variant, "threads": threads, "k": k if k > 1 else None}
    ways: list[Callable[[], float]] = [
        lambda: float(spbench.run(path, min_time=0.1, **case)[0]["compute_ms"]),
        lambda: median_ms(lambda: a.apply(x, out=y)),
        lambda: median_ms(lambda: a.apply(aligned_x, out=aligned_y)),
        lambda: median_ms(lambda: a @ x),
        lambda: median_ms(lambda: theirs @ x),
    ]
    times = np.array([[way() for way in ways] for _ in range(rounds)])
    compute, _, _, product, scipys = np.median(times, axis=0)
    # The machine's speed changes from round to round, so each ratio is taken within its round.
    ratios = [f"{np.median(times[:, way] / times[:, 0]):.2f}" for way in (1, 2)]
    against_scipy = f"{product:.3g}", f"{scipys:.3g}", f"{scipys / product:.1f}"
    print_row(path.name.partition(".")[0], k, a.format, f"{compute:.3g}", *ratios, *against_scipy)


def with_spbench(tensor: spbench.Tensor, start: list[Any], iterations: int) -> Callable[[], object]:
    return lambda: spbench.cp(tensor, RANK, iterations, start)


def with_pyttb(tensor: spbench.Tensor, start: list[Any], iterations: int) -> Callable[[], object]:
    import pyttb

    theirs, init = tensor.to_pyttb(), pyttb.ktensor(start)
    return lambda: pyttb.cp_als(theirs, RANK, 0, iterations, init=init, printitn=0)


def with_tensorly(
    tensor: spbench.Tensor, start: list[Any], iterations: int
) -> Callable[[], object]:
    import sparse
    import tensorly
    from tensorly.contrib.sparse.decomposition import parafac

    def by_columns(theirs: Any, model: Any, mode: int) -> Any:
        """TensorLy's own MTTKRP of this kind fails on a sparse tensor, as it stacks the columns."""
        weights, factors = model
        vectors = ([factor[:, column] for factor in factors] for column in range(RANK))
        products = [tensorly.tenalg.multi_mode_dot(theirs, own, skip=mode) for own in vectors]
        return np.stack(products, axis=1) * weights

    # Its usual MTTKRP builds the whole Khatri-Rao product, which is faster only while that fits.
    if math.prod(tensor.shape) // min(tensor.shape) * RANK * 8 > MEMORY_LIMIT / 4:
        tensorly.tenalg.register_backend_method("unfolding_dot_khatri_rao", by_columns)
    theirs = sparse.COO(tensor.coords.T, tensor.values, tensor.shape)
    init = (np.ones(RANK), start)
    return lambda: parafac(theirs, RANK, iterations, init=tensorly.cp_tensor.CPTensor(init), tol=0)


CP_PROGRAMS = {"spbench": with_spbench, "pyttb": with_pyttb, "TensorLy": with_tensorly}


def time_cp(program: str, path: Path, args: argparse.Namespace, answer: Connection) -> None:
    """Sends the seconds of one call. An earlier, smaller call does any compiling."""
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    tensor = spbench.load(path)
    start = [RANDOM.random((size, RANK)) for size in tensor.shape]
    try:
        if program == "spbench":
            with_spbench(tensor, start, 1)()
        else:
            corner = np.argwhere(np.ones([RANK] * tensor.order))
            small = spbench.Tensor(corner, RANDOM.random(len(corner)))
            CP_PROGRAMS[program](small, [RANDOM.random((RANK, RANK)) for _ in start], 1)()
        call = CP_PROGRAMS[program](tensor, start, args.iterations)
        signal.alarm(args.patience)
        answer.send(f"{timeit.timeit(call, number=1):.3g}")
    except MemoryError:
        answer.send("out of memory")


def race_cp(path: Path, args: argparse.Namespace) -> None:
    cells = []
    for program in CP_PROGRAMS:
        receiver, sender = multiprocessing.Pipe(duplex=False)
        process = multiprocessing.Process(target=time_cp, args=(program, path, args, sender))
        process.start()
        process.join()
        failure = f"over {args.patience}" if process.exitcode == -signal.SIGALRM else "failed"
        cells.append(receiver.recv() if receiver.poll() else failure)
    print_row(path.name.partition(".")[0], *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["products", "cp"])
    parser.add_argument("--threads", type=int, default=2, help="for the products")
    parser.add_argument("--rounds", type=int, default=9, help="of each product's timings, in turn")
    parser.add_argument("--iterations", type=int, default=5, help="of each call of cp")
    parser.add_argument("--patience", type=int, default=40, help="seconds for a call of cp")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "noisy samples")
    paths = files_in(args.folder)
    if args.only != "cp":
        ratios = "`apply` / `compute_ms`", "The same with `empty`"
        against_scipy = "`a @ x`, ms", "SciPy, ms", "Speed-up"
        print_heading("Tensor", "k", "Format", "`compute_ms`", *ratios, *against_scipy)
        for path in paths:
            tensor = spbench.load(path)
            for k in (1, RANK):
                race_product(path, tensor, k, args.threads, args.rounds)
    if args.only != "products":
        print_heading("Tensor", *(f"{program}, s" for program in CP_PROGRAMS))
        for path in paths:
            if spbench.load(path).order > 2:
                race_cp(path, args)


if __name__ == "__main__":
    main()
