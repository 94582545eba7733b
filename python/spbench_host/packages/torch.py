"""PyTorch's CSR products on the CPU, in the fastest of their forms."""

import importlib.util
import warnings
from typing import Any

import torch

warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
torch.set_grad_enabled(False)


def csr_matrix(problem: Any) -> Any:
    if problem.dtype.kind == "i":
        problem.decline("torch's sparse products take no integers")
    problem.detail = f"torch={torch.__version__}"
    arrays = problem.row_offsets, problem.column_indices, problem.values
    return torch.sparse_csr_tensor(*map(torch.from_numpy, arrays), problem.shape)


def on_tensors(call: Any) -> Any:
    call.convert = torch.from_numpy
    return call


def spmv(problem: Any) -> Any:
    matrix = csr_matrix(problem)
    y = torch.zeros(problem.shape[0], dtype=matrix.dtype)
    return {
        "mv": lambda: on_tensors(lambda x, out: torch.mv(matrix, x)),
        "addmv": lambda: on_tensors(lambda x, out: y.addmv_(matrix, x, beta=0)),
    }


def spmm(problem: Any) -> Any:
    matrix = csr_matrix(problem)
    y = torch.zeros(problem.shape[0], problem.k, dtype=matrix.dtype)
    ways = {
        "mm": lambda: on_tensors(lambda x, out: torch.mm(matrix, x)),
        "addmm": lambda: on_tensors(lambda x, out: y.addmm_(matrix, x, beta=0)),
    }
    if not matrix.is_complex():
        # This one has a kernel of torch's own, where the others call MKL.
        ways["reduce"] = lambda: on_tensors(lambda x, out: torch.sparse.mm(matrix, x, "sum"))
    return ways


def sddmm(problem: Any) -> Any:
    matrix = csr_matrix(problem)
    values, dots = matrix.values(), matrix.clone()

    def call(u: Any, v: Any, out: Any) -> Any:
        # It samples the product at the matrix's entries, and leaves their values out.
        torch.sparse.sampled_addmm(matrix, u, v.T, beta=0, out=dots)
        return dots.values().mul_(values)

    return on_tensors(call)


def spgemm(problem: Any) -> Any:
    matrix = csr_matrix(problem)
    problem.require_room(problem.expected_entries * 64, "the result and its copies")
    arrays = problem.other_row_offsets, problem.other_column_indices, problem.other_values
    other = torch.sparse_csr_tensor(*map(torch.from_numpy, arrays), problem.other_shape)

    # Its product leaves the rows unsorted, and it has no function that sorts them.
    def sorted_by_scipy() -> Any:
        if not importlib.util.find_spec("scipy"):
            problem.decline("SciPy is not installed")
        from scipy.sparse import csr_array

        def call() -> Any:
            product = matrix @ other
            parts = product.values(), product.col_indices(), product.crow_indices()
            result = csr_array(tuple(part.numpy() for part in parts), product.shape)
            result.sort_indices()
            return result

        return call

    return {
        "transposing": lambda: lambda: (matrix @ other).to_sparse_csc().to_sparse_csr(),
        "scipy-sort": sorted_by_scipy,
    }
