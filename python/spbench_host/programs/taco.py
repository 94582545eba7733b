"""The kernels that TACO generates, with the fastest of a few schedules for each."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from spbench_host import taco_kernel
from spbench_host.problem import Problem
from spbench_host.taco_kernel import Expression, Tensor

ON_THREADS = "parallelize({},CPUThread,NoRaces)"
IN_CHUNKS = "split(i,i0,i1,64)"


def ways(problem: Problem, schedules: dict[str, Any], prepare: Callable[[Any, str], Any]) -> Any:
    if not problem.compiler:
        problem.decline("there is no compiler for TACO's source")
    kinds = ["static", "dynamic"] if problem.threads > 1 else ["static"]
    return {
        f"{name},{kind}": functools.partial(prepare, schedule, kind)
        for name, schedule in schedules.items()
        for kind in kinds
    }


def dense_operands(library: Any, call: Any) -> Any:
    call.convert = lambda array: Tensor(library, array.shape, np.ascontiguousarray(array))
    return call


def on_csr(problem: Problem, text: str, operands: dict[str, Any], schedules: dict[str, str]) -> Any:
    """`operands` has the shape of each, in the order of the call."""
    taco_kernel.refuse_unfit(problem)
    levels = [np.asarray(a, np.int32) for a in (problem.row_offsets, problem.column_indices)]
    is_sampled = text.startswith("y(i,j)")
    sizes = problem.shape if is_sampled else (problem.shape[0], *operands["x"][1:])
    formats = {"A": "ds", "y": "ds" if is_sampled else "d" * len(sizes)}

    def prepare(schedule: str, kind: str) -> Any:
        expression = Expression(text, list(operands), formats, schedule)
        library = taco_kernel.build(problem, expression, kind)
        y, a = Tensor(library, sizes, None), Tensor(library, problem.shape, problem.values, levels)
        dense = [Tensor(library, s, np.zeros(s, problem.dtype)) for s in operands.values()]
        shape = problem.values.shape if is_sampled else sizes
        result = taco_kernel.assemble(problem, library, [y, a, *dense], shape)
        compute = library.compute

        def call(*operands_and_out: Any) -> Any:
            compute(y, a, *operands_and_out[:-1])
            return result

        return dense_operands(library, call)

    return ways(problem, schedules, prepare)


def spmv(problem: Problem) -> Any:
    schedules = {"chunks": f"{IN_CHUNKS},{ON_THREADS.format('i0')}"}
    return on_csr(problem, "y(i)=A(i,j)*x(j)", {"x": problem.shape[1:]}, schedules)


def spmm(problem: Problem) -> Any:
    on_chunks = f"{IN_CHUNKS},{ON_THREADS.format('i0')}"
    schedules = {
        "chunks": f"reorder(i,j,r),{on_chunks}",
        "fixed-k": f"reorder(i,j,r),bound(r,rb,{problem.k},MaxExact),{on_chunks}",
    }
    return on_csr(problem, "y(i,r)=A(i,j)*x(j,r)", {"x": (problem.shape[1], problem.k)}, schedules)


def sddmm(problem: Problem) -> Any:
    fixed_k = f"bound(r,rb,{problem.k},MaxExact)"
    # By default it appends the result's entries in order, which takes one thread.
    schedules = {
        "append": fixed_k,
        "insert": f"assemble(y,Insert),{fixed_k},{ON_THREADS.format('i')}",
    }
    operands = {"u": (problem.shape[0], problem.k), "v": (problem.shape[1], problem.k)}
    return on_csr(problem, "y(i,j)=A(i,j)*u(i,r)*v(j,r)", operands, schedules)


def mttkrp(problem: Problem) -> Any:
    """Each output mode has a tree of its own, with that mode first and the longest one last."""
    taco_kernel.refuse_unfit(problem)
    order = len(problem.shape)
    by_size = sorted(range(order), key=problem.shape.__getitem__)
    nests = {mode: [mode, *(m for m in by_size if m != mode)] for mode in problem.modes}
    trees = {mode: taco_kernel.fibre_tree(problem, nest) for mode, nest in nests.items()}
    problem.format_bytes = sum(a.nbytes for v, levels in trees.values() for a in (v, *levels))

    indices = ",".join(f"i{level}" for level in range(order))
    names = [f"u{level}" for level in range(order - 1, 0, -1)]
    terms = [f"A({indices})", *(f"{name}(i{name[1:]},r)" for name in names)]
    fixed_k = f"reorder({indices},r),bound(r,rb,{problem.k},MaxExact)"
    schedules = {"fixed-k": fixed_k}
    if order > 2:
        # TACO gives nested workspaces one name, so only the last level's sums get one.
        schedules["workspace"] = f"reorder({indices},r),precompute({terms[0]}*{terms[1]},r,r)"

    def prepare(schedule: str, kind: str) -> Any:
        text, formats = "y(i0,r)=" + "*".join(terms), {"A": "d" + "s" * (order - 1)}
        expression = Expression(text, names, formats, f"{schedule},{ON_THREADS.format('i0')}")
        library = taco_kernel.build(problem, expression, kind)
        factors = [Tensor(library, (size, problem.k), None) for size in problem.shape]
        passes = {}
        for mode, nest in nests.items():
            shape = problem.shape[mode], problem.k
            y = Tensor(library, shape, None)
            a = Tensor(library, [problem.shape[m] for m in nest], *trees[mode])
            tensors = [y, a, *(factors[m] for m in nest[:0:-1])]
            passes[mode] = y, a, taco_kernel.assemble(problem, library, tensors, shape)

        def call(factors: list[Tensor], mode: int, out: Any) -> Any:
            y, a, result = passes[mode]
            library.compute(y, a, *(factors[m] for m in nests[mode][:0:-1]))
            return result

        return dense_operands(library, call)

    return ways(problem, schedules, prepare)
