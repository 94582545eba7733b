"""A prepared matrix gives what the SciPy matrix would."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.linalg import LinearOperator, cg, eigsh, lobpcg, lsqr

import spbench

RANDOM = np.random.default_rng(1)
MATRIX = sp.random(300, 200, 0.05, "csr", random_state=1)
SQUARE = (MATRIX.T @ MATRIX + sp.eye(200)).tocsr()
TYPES = ["bool", "int8", "uint8", "int16", "int32", "int64", "uint64", "f4", "f8", "c8", "c16"]


def prepare(matrix, **options):
    return spbench.prepare(matrix, **{"format": "csr", "threads": 1} | options)


@pytest.fixture(scope="module")
def a():
    return prepare(MATRIX)


@pytest.mark.parametrize("own", TYPES)
def test_every_pair_of_types_gives_scipys_result(own):
    matrix = sp.csr_array(np.array([[100, 0, 3], [0, 0, 0]], own))
    prepared = prepare(matrix, format="reference")
    for other in [*TYPES, "f2", ">f8"]:
        x = np.array([100, 5, 1], other)
        x = x * np.array(1j, other) if x.dtype.kind == "c" else x
        assert_array_equal(prepared @ x, matrix @ x, strict=True)


def test_a_wider_operand_is_not_rounded():
    narrow = prepare(sp.csr_array(np.array([[1, -1]], np.float32)))
    x = np.array([1e8 + 1, 1e8])
    assert_array_equal(narrow @ x, [1])
    assert_array_equal(narrow.apply(x, out=np.empty(1, np.float32)), [1])
    whole = sp.csr_array([[2**53 + 1, 1]])
    assert_array_equal(prepare(whole) @ [1, 2], [2**53 + 3], strict=True)


def test_cg_converges_in_earnest_with_a_float32_matrix():
    narrow, b = SQUARE.astype(np.float32), RANDOM.random(200)
    x, failure = cg(prepare(narrow), b, rtol=1e-12)
    assert not failure and np.linalg.norm(narrow @ x - b) < 1e-10


@pytest.mark.parametrize("k", [1, 4])
def test_an_operand_may_have_any_number_of_columns(k):
    prepared = prepare(MATRIX, k=k)
    for shape in [(200,), *((200, columns) for columns in (0, 1, 2, 4, 7, 16, 37))]:
        x = np.asfortranarray(RANDOM.random(shape))
        assert_allclose(prepared @ x, MATRIX @ x, strict=True)


def test_blocks_refuse_an_output_that_overlaps_the_operand(a):
    y = np.ones((300, 3))
    with pytest.raises(spbench.InputError, match="overlaps"):
        a.apply(y[100:], out=y)


def test_a_kernel_for_several_columns_gives_way_for_a_vector():
    x = RANDOM.random(200)
    assert_allclose(prepare(MATRIX, k=4, format="features") @ x, MATRIX @ x)


def test_a_complex_matrix_has_both_transposes():
    matrix = MATRIX * (1 + 2j)
    prepared, x, y = prepare(matrix), RANDOM.random(200) + 1j, RANDOM.random(300) - 2j
    assert_allclose(prepared.T @ y, matrix.T @ y)
    assert_allclose(prepared.H @ y, matrix.conj().T @ y)
    assert_allclose(prepared.T.H @ x, matrix.conj() @ x)
    assert_allclose(prepared.T.T @ x, matrix @ x)
    assert_allclose(y @ prepared, y @ matrix)
    assert_allclose(prepare(matrix, transpose=True).T @ x, matrix.conj() @ x)


def test_operators_combine(a):
    x, y = RANDOM.random(200), RANDOM.random((300, 3))
    assert isinstance(a, LinearOperator)
    assert_allclose(
        (2 * a.T @ a - (a.H * a) ** 2)(x), 2 * (gram := MATRIX.T @ MATRIX) @ x - gram @ gram @ x
    )
    assert_allclose(a.rmatmat(y), MATRIX.T @ y)


def test_scipys_solvers_take_a_prepared_matrix(a):
    prepared, x = spbench.prepare(SQUARE), RANDOM.random(200)
    largest = np.linalg.eigvalsh(SQUARE.toarray())[-3:]
    assert_allclose(cg(prepared, SQUARE @ x, rtol=1e-12)[0], x, atol=1e-8)
    assert_allclose(eigsh(prepared, 3)[0], largest)
    assert_allclose(sorted(lobpcg(prepared, RANDOM.random((200, 3)), maxiter=200)[0]), largest)
    assert_allclose(lsqr(a, MATRIX @ x, atol=1e-12, btol=1e-12)[0], x, atol=1e-7)


@pytest.mark.parametrize("format", ["slim", "csr", "sell"])
def test_new_values_reach_every_kernel_and_leave_the_old_operator_alone(format):
    old = sp.random(50, 40, 0.2, "csr", random_state=3)
    old.data[:] = 1
    a = spbench.prepare(old, format=format)
    x, y = np.arange(40.0), np.arange(50.0)
    a.T @ y
    new = old.tocsc()
    new.data = np.random.default_rng(0).random(new.nnz)
    b = a.with_values(new)
    assert_allclose(b @ x, new @ x)
    assert_allclose(b.T @ y, new.T @ y)
    assert_allclose(b @ np.eye(40, 3), new @ np.eye(40, 3))
    assert_array_equal(a @ x, old @ x)
    for other in (sp.random(50, 40, 0.2, random_state=4), new.T):
        with pytest.raises(spbench.InputError, match="same pattern"):
            a.with_values(other)
    with pytest.raises(TypeError, match="complex128"):
        a.with_values(new * 1j)


def test_a_result_gets_old_memory_only_once_every_view_of_that_is_gone():
    a = spbench.prepare(sp.identity(20_000, format="csr"), format="reference")
    first = a @ np.full(20_000, 1.0)
    address, view = first.ctypes.data, first[5:].reshape(5, -1).T
    del first
    second = a @ np.full(20_000, 2.0)
    assert (view == 1).all()
    del view
    third = a @ np.full(20_000, 3.0)
    assert third.ctypes.data == address
    assert (second == 2).all()
    assert (third == 3).all()


def test_an_operand_that_starts_inside_a_cache_line_is_read_afresh_in_each_call():
    matrix = sp.random(400, 10, 0.5, "csr", random_state=5)
    a = spbench.prepare(matrix, k=8, format="reference")
    x = spbench.empty(82)[2:].reshape(10, 8)
    for seed in (0, 1):
        x[:] = np.random.default_rng(seed).random(x.shape)
        assert_allclose(a @ x, matrix @ x)
