#!/usr/bin/env python3
"""Decomposes a tensor, and plots its strongest components: a row for each, and a column a mode.

python examples/decompose.py uber.tns components.png --rank 8
"""

import argparse

import numpy as np
from matplotlib.figure import Figure

import spbench

MOST_DRAWN = 4

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tensor")
parser.add_argument("picture")
parser.add_argument("--rank", type=int, default=8)
args = parser.parse_args()

tensor = spbench.load(args.tensor)
model = spbench.cp(tensor, rank=args.rank, iterations=50, tolerance=1e-5)
print(f"fit {model.fit:.4f} after {model.iterations} iterations")

drawn = min(args.rank, MOST_DRAWN)
figure = Figure(figsize=(3 * tensor.order, 1.6 * drawn), layout="constrained")
axes = figure.subplots(drawn, tensor.order, sharex="col", squeeze=False)
for component in range(drawn):
    axes[component, 0].set_ylabel(f"weight\n{model.weights[component]:.4g}")
    for mode, factor in enumerate(model.factors):
        column = factor[:, component]
        # A column's sign means nothing by itself, so each is drawn with its peak upward.
        axes[component, mode].plot(column * np.sign(column[np.abs(column).argmax()]), linewidth=0.8)
        axes[-1, mode].set_xlabel(f"index in mode {mode}")
figure.savefig(args.picture)
