"""Tensors and models of other packages, and living in one process with them."""

import importlib.util
import subprocess
import sys

import numpy as np
import pytest
import pyttb
import tensorly
from numpy.testing import assert_allclose, assert_array_equal

import spbench

RANDOM = np.random.default_rng(1)
SHAPE = (6, 40, 9)
TENSOR = spbench.Tensor(RANDOM.integers(0, SHAPE, (500, 3)), RANDOM.random(500), SHAPE)
FACTORS = [RANDOM.random((size, 4)) for size in SHAPE]
WEIGHTS = np.array([10.0, 3, -2, 0.5])


def test_tensors_pass_to_and_from_scipy_and_pyttb():
    dense = np.zeros(SHAPE)
    np.add.at(dense, tuple(TENSOR.coords.T), TENSOR.values)
    through_scipy = spbench.Tensor.from_scipy(TENSOR.to_scipy())
    through_both = spbench.Tensor.from_pyttb(through_scipy.to_pyttb())
    assert_allclose(through_both.to_scipy().toarray(), dense)


def test_mttkrp_agrees_with_pyttb():
    theirs = TENSOR.to_pyttb()
    prepared = spbench.prepare(theirs, op="mttkrp", k=4)
    for mode in range(3):
        assert_allclose(prepared.apply(FACTORS, mode), theirs.mttkrp(FACTORS, mode))
    assert_allclose(spbench.mttkrp(TENSOR, [None, *FACTORS[1:]]), theirs.mttkrp(FACTORS, 0))


def test_cp_agrees_with_pyttb():
    start = pyttb.ktensor(FACTORS)
    model = spbench.cp(TENSOR, rank=4, iterations=7, init=start)
    theirs, _, facts = pyttb.cp_als(TENSOR.to_pyttb(), 4, 0, 7, init=start, printitn=0)
    assert model.iterations == 7
    assert model.fit == pytest.approx(facts["fit"], abs=1e-10)
    assert_allclose(model.weights, theirs.weights)
    assert_allclose(model.to_pyttb().full().data, theirs.full().data, atol=1e-9)


@pytest.fixture(scope="module")
def packed():
    return spbench.prepare(TENSOR, op="mttkrp", k=4, format="coo")


@pytest.mark.parametrize(
    "model",
    [
        spbench.Model(WEIGHTS, FACTORS, 0, 0),
        pyttb.ktensor(FACTORS, WEIGHTS),
        tensorly.cp_tensor.CPTensor((WEIGHTS, FACTORS)),
        (WEIGHTS, FACTORS),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_model_of_any_package_counts_with_its_weights(packed, model):
    theirs = TENSOR.to_pyttb()
    for mode in range(3):
        assert_allclose(packed.apply(model, mode), theirs.mttkrp(FACTORS, mode) * WEIGHTS)
    assert_allclose(
        spbench.mttkrp(TENSOR, model), theirs.mttkrp(pyttb.ktensor(FACTORS, WEIGHTS), 0)
    )
    assert spbench.cp(TENSOR, 4, 2, model).fit == pytest.approx(
        spbench.cp(TENSOR, 4, 2, FACTORS).fit
    )


def test_two_factors_are_told_from_weights_and_factors():
    matrix, factor = spbench.Tensor([[0, 1]], [2.0], (1, 2)), [[1, 1, 1, 1], [1, 2, 3, 4]]
    assert_array_equal(spbench.mttkrp(matrix, (None, factor)), [[2, 4, 6, 8]])
    assert_array_equal(spbench.mttkrp(matrix, (None, [None, factor])), [[2, 4, 6, 8]])
    assert_array_equal(spbench.mttkrp(matrix, ([1, 0, 1, 2], [None, factor])), [[2, 0, 6, 16]])


def test_a_tucker_model_is_refused(packed):
    with pytest.raises(TypeError, match="not a Tucker model"):
        packed.apply(tensorly.tucker_tensor.TuckerTensor((np.ones((4, 4, 4)), FACTORS)), 0)


def test_mttkrp_rounds_neither_the_tensor_nor_the_factors():
    coords, wide = [[0, 0], [0, 1]], np.array([1e8 + 1, 1e8])
    narrow = np.array([1, -1], np.float32)
    for values, column in (narrow, wide), (wide, narrow):
        tensor, factors = spbench.Tensor(coords, values), [None, np.tile(column, (4, 1)).T]
        prepared = spbench.prepare(tensor, op="mttkrp", k=4, format="coo")
        assert_array_equal(spbench.mttkrp(tensor, factors), [[1] * 4])
        assert_array_equal(prepared.apply(factors, 0), [[1] * 4])
    factors = [None, np.ones((2, 4), np.float32)]
    assert spbench.mttkrp(spbench.Tensor(coords, narrow), factors).dtype == np.float32


@pytest.mark.parametrize("format", ["coo", "gcxs", "dok"])
def test_pydata_arrays_are_read_unless_they_have_a_fill_value(format):
    sparse = pytest.importorskip("sparse")
    matrix = np.array([[1.0, 0, 2], [0, 0, 0], [0, 3, 0], [0, 0, 0]])
    prepared = spbench.prepare(sparse.COO(matrix).asformat(format), format="csr")
    assert_array_equal(prepared @ np.arange(3.0), [4, 0, 3, 0])
    cube = np.stack([matrix, -matrix])
    tensor = spbench.Tensor.from_scipy(sparse.COO(cube).asformat(format))
    assert_array_equal(tensor.to_scipy().toarray(), cube)
    for call in spbench.prepare, spbench.cp, spbench.run, spbench.Tensor.from_scipy:
        for fill in 1.0, np.nan:
            with pytest.raises(spbench.InputError, match=f"fill_value is {fill}"):
                call(sparse.COO.from_numpy(matrix, fill_value=fill).asformat(format))


def run_python(code):
    subprocess.run([sys.executable, "-c", code], timeout=120, check=True)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    "package, work",
    [
        ("torch", "assert torch.ones(1 << 20).sum() == 1 << 20"),
        ("sklearn.cluster", "assert sklearn.cluster.KMeans(2).fit(np.eye(600)).n_iter_ > 0"),
    ],
    ids=["torch", "sklearn"],
)
def test_a_package_with_its_own_openmp_may_come_first_or_second(package, work, is_first):
    if importlib.util.find_spec(package.partition(".")[0]) is None:
        pytest.skip(f"{package} is not installed")
    run_python(f"""
import {package + ", spbench" if is_first else "spbench, " + package}
import os, signal, numpy as np, scipy.sparse as sp
a, x = spbench.prepare(sp.eye(9999), format="csr", threads=2), np.arange(9999.0)
{work}
assert (a @ x == x).all() and spbench.cp(sp.eye(1), 1).fit > 0.99
if (child := os.fork()) == 0:
    signal.alarm(60)
    os._exit(0 if (a @ x == x).all() else 1)
assert os.waitpid(child, 0)[1] == 0
{work}
assert (a @ x == x).all()
""")


def test_the_module_needs_no_newer_openmp_than_pytorchs():
    symbols = subprocess.check_output(["nm", "-Du", spbench._native.__file__], text=True)
    assert "omp_get_max_threads" in symbols
    assert "omp_pause" not in symbols and "OMP_5" not in symbols


def test_scipy_is_optional():
    run_python("""
import sys
sys.modules["scipy"] = None
import spbench
a = spbench.prepare(spbench.Tensor([[0, 1]], [2.0]), format="reference")
assert list(a @ [1.0, 3]) == [6] and list(a.T @ [1.0]) == [0, 2]
""")
