"""TensorFlow's sparse product on the CPU, from a SparseTensor or from CSR."""

import os
from typing import Any

import numpy as np

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["CUDA_VISIBLE_DEVICES"] = ""

import tensorflow as tf  # noqa: E402


def spmm(problem: Any) -> Any:
    if problem.dtype.kind == "i":
        problem.decline("TensorFlow's sparse products take no integers")
    problem.detail = f"tensorflow={tf.__version__}"
    rows = np.repeat(np.arange(problem.shape[0]), np.diff(problem.row_offsets))
    indices = tf.constant(np.column_stack((rows, problem.column_indices)), tf.int64)
    values, shape = tf.constant(problem.values), tf.constant(problem.shape, tf.int64)

    def on_tensors(call: Any) -> Any:
        call.convert = lambda x: tf.constant(x.reshape(len(x), problem.k))
        return call

    # The raw operations spare each call the checks of tf.sparse.sparse_dense_matmul.
    def from_sparse_tensor() -> Any:
        problem.format_bytes = len(rows) * (16 + problem.dtype.itemsize)
        multiply = tf.raw_ops.SparseTensorDenseMatMul
        return on_tensors(
            lambda x, out: multiply(a_indices=indices, a_values=values, a_shape=shape, b=x)
        )

    def from_csr() -> Any:
        if max(len(rows), *problem.shape) >= 2**31:
            return None
        matrix = tf.raw_ops.SparseTensorToCSRSparseMatrix(
            indices=indices, values=values, dense_shape=shape
        )
        return on_tensors(lambda x, out: tf.raw_ops.SparseMatrixMatMul(a=matrix, b=x))

    return {"coo": from_sparse_tensor, "csr": from_csr}


spmv = spmm
