#!/usr/bin/env python3
"""Times SciPy and TensorFlow on a tensor as spbench flattens it, and prints spbench's records.

It needs numpy and scipy; without tensorflow, that case is skipped. Both multiply on one thread.
Arguments that this script does not know, such as --col-modes=1, are spbench's input options.
"""

import argparse
import csv
import importlib
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from scipy.sparse import coo_array

Record = dict[str, Any]
Dense = np.ndarray[Any, Any]
Product = Callable[[], object]

DTYPES = {"f64": np.float64, "f32": np.float32, "c128": np.complex128, "c64": np.complex64}


def spbench(*arguments: str) -> bytes:
    done = subprocess.run(arguments, check=False, stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise SystemExit(done.returncode)
    return done.stdout


def flattened(program: str, path: str, options: list[str], model: Record) -> coo_array:
    with tempfile.TemporaryDirectory() as folder:
        market = str(Path(folder, "flat.mtx"))
        spbench(program, "convert", path, market, "--quiet", *options)
        matrix = scipy.io.mmread(market)
    # convert leaves a matrix its indices, where run compacts a side that is mostly empty.
    shape = (model["rows"], model["cols"])
    indices = [
        index if size == wanted else np.unique(index, return_inverse=True)[1]
        for index, size, wanted in zip((matrix.row, matrix.col), matrix.shape, shape, strict=True)
    ]
    return coo_array((matrix.data.astype(DTYPES[model["dtype"]]), indices), shape)


def with_scipy(coo: coo_array, operand: Dense) -> tuple[Product, Record]:
    csr = coo.tocsr()
    dense = operand[:, 0].copy() if operand.shape[1] == 1 else operand
    stored = csr.data.nbytes + csr.indices.nbytes + csr.indptr.nbytes
    facts = {"format_bytes": stored, "index_bits": 8 * csr.indices.itemsize}
    return lambda: csr @ dense, facts | {"detail": f"scipy={scipy.__version__}"}


def with_tensorflow(coo: coo_array, operand: Dense) -> tuple[Product, Record]:
    tf = importlib.import_module("tensorflow")
    indices = np.column_stack((coo.row, coo.col)).astype(np.int64)
    with tf.device("/CPU:0"):
        sparse, dense = tf.SparseTensor(indices, coo.data, coo.shape), tf.constant(operand)

    def product() -> object:
        with tf.device("/CPU:0"):
            return tf.sparse.sparse_dense_matmul(sparse, dense)

    facts = {"format_bytes": indices.nbytes + coo.data.nbytes, "index_bits": 64}
    return product, facts | {"detail": f"tensorflow={tf.__version__}"}


VARIANTS = {"scipy": ("csr", with_scipy), "tensorflow": ("coo", with_tensorflow)}


def worst_error(coo: coo_array, operand: Dense, result: object) -> float:
    """As a share of spbench's rounding bound, against sums in extended precision."""
    wide = np.result_type(operand.dtype, np.longdouble)
    terms = np.bincount(coo.row, minlength=coo.shape[0]) * (2 if np.iscomplexobj(operand) else 1)
    limits, worst = np.finfo(operand.dtype), 0.0
    for x, got in zip(operand.T, np.asarray(result).reshape(coo.shape[0], -1).T, strict=True):
        products = coo.data.astype(wide) * x[coo.col]
        expected = np.zeros(coo.shape[0], wide)
        np.add.at(expected, coo.row, products)
        magnitude = np.bincount(coo.row, np.abs(products).astype(np.float64), coo.shape[0])
        bound = terms * 2 * limits.eps * magnitude + limits.smallest_subnormal
        shares = np.nan_to_num(np.abs(got - expected) / bound, nan=sys.float_info.max)
        worst = max(worst, float(shares[np.isfinite(expected)].max(initial=0)))
    return min(worst, sys.float_info.max)


def time_calls(product: Product, seconds: float) -> Record:
    samples: list[float] = []
    while len(samples) < 6 or sum(samples) < 1000 * seconds:
        start = time.perf_counter()
        product()
        samples.append(1000 * (time.perf_counter() - start))
    ordered, count = sorted(samples), len(samples)
    # The sign test's 95% interval leaves out this many at each end.
    outside, chance = 0, 1 + count
    while 40 * chance <= 2**count:
        outside += 1
        chance += math.comb(count, outside + 1)
    return {
        "compute_ms": statistics.median(samples),
        "compute_min_ms": ordered[0],
        "compute_lo_ms": ordered[outside],
        "compute_hi_ms": ordered[-1 - outside],
        "samples": count,
        "calls_per_sample": 1,
        "samples_ms": samples,
    }


def measure(variant: str, coo: coo_array, model: Record, seconds: float) -> Record:
    storage, prepare = VARIANTS[variant]
    keys = list(model)
    record: Record = model | dict.fromkeys(keys[keys.index("reason") :]) | {"samples_ms": []}
    record |= {"format": storage, "variant": variant, "index_bits": None}
    record["name"] = model["name"].replace("/csr/reference/", f"/{storage}/{variant}/")
    try:
        importlib.import_module(variant)
    except ImportError as error:
        return record | {"status": "skipped", "reason": str(error)}

    k = model["k"] or 1
    operand = np.random.default_rng(1).uniform(-1, 1, (coo.shape[1], k)).astype(coo.dtype)
    start = time.perf_counter()
    product, facts = prepare(coo, operand)
    record |= facts | {"pack_ms": 1000 * (time.perf_counter() - start), "compile_ms": 0}
    record["error"] = worst_error(coo, operand, product())
    if record["error"] > 1:
        return record | {"status": "wrong", "reason": "an element is past its rounding bound"}
    record |= time_calls(product, seconds)
    nanoseconds = record["compute_ms"] * 1e6
    record["gflops"] = (8 if np.iscomplexobj(operand) else 2) * coo.nnz * k / nanoseconds
    record["gbps"] = (facts["format_bytes"] + sum(coo.shape) * k * operand.itemsize) / nanoseconds
    return record


def print_csv(records: list[Record]) -> None:
    def defused(value: object) -> object:
        return (
            f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
        )

    fields = [key for key in records[0] if key != "samples_ms"]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows([fields, *([defused(record[key]) for key in fields] for record in records)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--spbench", default=str(Path(__file__).parent.parent / "build/spbench"))
    parser.add_argument("--k", help="run SpMM with this many dense columns")
    parser.add_argument("--dtype", choices=DTYPES)
    parser.add_argument("--min-time", type=float, default=0.2)
    parser.add_argument("--emit", choices=["csv", "json"], default="csv")
    args, options = parser.parse_known_args()

    # A run of spbench's own gives the record its fields, and the case its identity.
    command = [args.spbench, "run", "--tns", args.file, "--variant", "reference", "--samples", "1"]
    command += [f"--{name}={value}" for name in ("k", "dtype") if (value := getattr(args, name))]
    document = json.loads(spbench(*command, "--emit", "json", *options))
    model = document["results"][0]
    coo = flattened(args.spbench, args.file, options, model)
    records = [measure(variant, coo, model, args.min_time) for variant in VARIANTS]
    if args.emit == "json":
        print(json.dumps(document | {"results": records}))
    else:
        print_csv(records)
    return 3 if any(record["status"] == "wrong" for record in records) else 0


if __name__ == "__main__":
    sys.exit(main())
