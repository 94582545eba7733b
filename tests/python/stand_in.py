"""A stand-in for SPLATT, ALTO and TACO, which takes their arguments and prints their lines.

Its times are made up. $STAND_IN_FAULT makes it go wrong in one way.
"""

import ctypes
import os
import sys
from pathlib import Path

import numpy as np

FAULT = os.environ.get("STAND_IN_FAULT")

SPMV = """
#include <stdint.h>
#include <stdlib.h>
typedef struct { int order; int* dimensions; uint8_t*** indices; uint8_t* vals; } taco_tensor_t;
int assemble(taco_tensor_t* y, taco_tensor_t* a, taco_tensor_t* x) {
  y->vals = malloc(sizeof(double) * y->dimensions[0]);
  return 0;
}
int compute(taco_tensor_t* y, taco_tensor_t* a, taco_tensor_t* x) {
  const int* starts = (int*)a->indices[1][0];
#pragma omp parallel for schedule(runtime)
  for (int i = 0; i < a->dimensions[0]; ++i) {
    double sum = START;
    for (int p = starts[i]; p < starts[i + 1]; ++p)
      sum += ((double*)a->vals)[p] * ((double*)x->vals)[((int*)a->indices[1][1])[p]];
    ((double*)y->vals)[i] = sum;
  }
  return 0;
}
"""


def after(flag):
    return sys.argv[sys.argv.index(flag) + 1]


def read_dense(file, index_type):
    def take(count, kind=index_type):
        return np.frombuffer(file.read(count * np.dtype(kind).itemsize), kind)

    shape = take(int(take(1)[0]))
    count = int(take(1)[0])
    indices = tuple(take(count) for _ in shape)
    dense = np.zeros(shape)
    dense[indices] = take(count, float)
    return dense


def fits_of_als(dense, factors, iterations):
    for _ in range(iterations):
        for mode in range(3):
            b, c = (factor for other, factor in enumerate(factors) if other != mode)
            product = np.einsum("ijk,jr,kr->ir", np.moveaxis(dense, mode, 0), b, c)
            factors[mode] = product @ np.linalg.inv((b.T @ b) * (c.T @ c))
        residual = dense - np.einsum("ir,jr,kr->ijk", *factors)
        fit = 1 - np.linalg.norm(residual) / np.linalg.norm(dense)
        yield {"fit": fit + 0.01, "nan": np.nan}.get(FAULT, fit)


def splatt():
    with Path(sys.argv[2]).open("rb") as file:
        dense = read_dense(file, f"u{file.read(20)[4]}")
    rank, iterations = int(after("-r")), int(after("-i"))
    factors = [np.random.default_rng(size).random((size, rank)) for size in dense.shape]
    seconds = 0.1 if sys.argv[-2:] == ["--csf", "all"] else 0.3
    print("CSF-STORAGE=1.50KB")
    for i, fit in enumerate(fits_of_als(dense, factors, iterations)):
        print(f"  its = {i + 1:3} ({seconds:.3f}s)  fit = {fit:.5f}")
    print(f"  CPD   {iterations * seconds:.3f}s\n  MTTKRP   {iterations * seconds / 2:.3f}s")
    np.savetxt("lambda.mat", np.ones(rank))
    for mode, factor in enumerate(factors):
        np.savetxt(f"mode{mode + 1}.mat", factor[1:] if FAULT == "rows" else factor, "%+.8e")


def splatt_tucker():
    for i in range(int(after("-i"))):
        print(f"  its = {i + 1:3} (0.200s)  fit = {(i + 1) / 10:.5f}")
    print(f"  TTM   {(i + 1) * 0.05:.3f}s")


def alto_apr(dense, factors):
    for iteration in range(int(after("-m"))):
        print(f"Iter {iteration}: Inner its = 30")
        for mode in range(3):
            others = [factor for other, factor in enumerate(factors) if other != mode]
            for factor in others:
                factors[mode] *= factor.sum(axis=0)
                factor /= factor.sum(axis=0)
            for _ in range(int(after("-n"))):
                quotients = np.moveaxis(dense / np.einsum("ir,jr,kr->ijk", *factors), mode, 0)
                factors[mode] *= np.einsum("ijk,jr,kr->ir", quotients, *others)
    model = np.einsum("ir,jr,kr->ijk", *factors)
    print(f"  Final log-likelihood = {np.sum(dense * np.log(model) - model) + bool(FAULT):e}")
    print(f"CP-APR main iteration time  = {(iteration + 1) * 0.03:f} (s)")


def alto():
    with Path(after("-b")).open("rb") as file:
        dense = read_dense(file, "u8")
    rank, libc = int(after("-r")), ctypes.CDLL(None)
    libc.srand(int(after("-x")))
    factors = [
        np.array([[libc.rand() for _ in range(rank)] for _ in range(n)], float) for n in dense.shape
    ]
    print("ALTO: sort time = 0.002000 (s)\nALTO: setup time = 0.001000 (s)")
    if after("-l") == "APR":
        alto_apr(dense, factors)
        return
    for i, fit in enumerate(fits_of_als(dense, factors, int(after("-m")))):
        print(f"it: {i}\t fit: {fit:g}\t fit-delta: 0\ttime(for MTTKRP): 0.0004 s (0.0003 s)")
    print(f"Total time (for MTTKRP):\t {(i + 1) * 4e-4:.4f} s ({(i + 1) * 3e-4:.4f} s)")


if FAULT in ("crash", "silence"):
    print("its last words", flush=True)
    os.abort() if FAULT == "crash" else sys.exit()
if sys.argv[-1].startswith("-write-source="):
    Path(sys.argv[-1].partition("=")[2]).write_text(SPMV.replace("START", "1" if FAULT else "0"))
elif sys.argv[1] == "--help":
    print("cpd" if FAULT else "cpd tucker")
else:
    {"cpd": splatt, "tucker": splatt_tucker}.get(sys.argv[1], alto)()
