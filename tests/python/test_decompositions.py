"""TTMc, Tucker, CP-APR and non-negative CP, against dense NumPy, pyttb and TensorLy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spbench


def tensor(dense):
    return spbench.Tensor(np.argwhere(dense), dense[dense != 0], dense.shape)


def counts(*shape, mean=0.3):
    return np.random.default_rng(0).poisson(mean, shape).astype(float)


def random_factors(shape, ranks, low=0.0):
    random = np.random.default_rng(1)
    return [random.uniform(low, 1, size) for size in zip(shape, ranks, strict=True)]


def chain(dense, factors, mode):
    for other, factor in enumerate(factors):
        if other != mode:
            dense = np.moveaxis(np.tensordot(dense, factor, (other, 0)), -1, other)
    return np.moveaxis(dense, mode, 0).reshape(dense.shape[mode], -1)


def expand(core, factors):
    for mode, factor in enumerate(factors):
        core = np.moveaxis(np.tensordot(core, factor, (mode, 1)), -1, mode)
    return core


def dense_hooi(dense, start, iterations):
    factors = list(start)
    for mode in list(range(dense.ndim)) * iterations:
        vectors = np.linalg.svd(chain(dense, factors, mode), full_matrices=False)[0]
        factors[mode] = vectors[:, : factors[mode].shape[1]]
    return expand(expand(dense, [factor.T for factor in factors]), factors)


def cp_dense(weights, factors):
    return np.einsum("r,ir,jr,kr->ijk", weights, *factors)


def with_outlier():
    dense = counts(20, 15, 10)
    dense[3, 4, 5] = 1e8
    return dense


def with_empty_slices():
    dense = counts(12, 10, 8)
    dense[2] = dense[:, 9] = dense[:, :, :3] = 0
    return dense


def test_ttmc_equals_the_dense_product():
    dense, ranks = counts(7, 6, 2, 4), (3, 4, 5, 1)
    factors = random_factors(dense.shape, ranks, -1)
    packed = spbench.prepare(tensor(dense), ranks, "slim", op="ttmc")
    for mode in range(4):
        assert_allclose(
            spbench.ttmc(packed, factors, mode), chain(dense, factors, mode), atol=1e-12
        )
    alone = spbench.ttmc(tensor(dense), [*factors[:2], None, factors[3]], 2)
    assert_allclose(alone, chain(dense, factors, 2), atol=1e-12)


@pytest.mark.parametrize(
    ("dense", "ranks"),
    [
        (counts(12, 10, 8), (4, 3, 2)),
        (with_empty_slices(), (4, 3, 2)),
        (counts(30, 20), (3, 3)),
        # These two take the Krylov method, with and without a Gram matrix.
        (counts(70, 20, 20, mean=0.05), (2, 8, 8)),
        (counts(250, 18, 18, mean=0.05), (2, 16, 16)),
    ],
)
def test_tucker_equals_dense_hooi(dense, ranks):
    start = random_factors(dense.shape, ranks, -1)
    model = spbench.tucker(tensor(dense), ranks, 3, start, format="reference")
    best = dense_hooi(dense, start, 3)
    assert_allclose(expand(model.core, model.factors), best, atol=1e-6)
    assert_allclose(model.fit, 1 - np.linalg.norm(dense - best) / np.linalg.norm(dense), atol=1e-8)
    assert_allclose(model.history[-1], model.fit, atol=1e-12)


def test_tucker_sees_the_rest_of_a_tensor_beside_an_outlier():
    dense, ranks = with_outlier(), (5, 5, 5)
    start = random_factors(dense.shape, ranks, -1)
    model = spbench.tucker(tensor(dense), ranks, 5, start, format="reference")
    assert_allclose(expand(model.core, model.factors), dense_hooi(dense, start, 5), atol=1e-4)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("scale", [1, 1e-25, 1e25])
@pytest.mark.parametrize(
    ("dense", "ranks", "shape"),
    [
        (np.ones((6, 5, 4)), 3, (3, 3, 3)),
        (counts(4, 3, 5), 10, (4, 3, 5)),
        (with_empty_slices(), (12, 10, 8), (12, 10, 8)),
        (np.ones((9, 2, 2)), (7, 1, 2), (7, 1, 2)),
    ],
)
def test_tucker_has_orthonormal_factors_where_the_tensor_needs_fewer(
    dense, ranks, shape, scale, dtype
):
    model = spbench.tucker(tensor(dense * scale), ranks, 2, format="reference", dtype=dtype)
    assert model.core.shape == shape
    for factor in model.factors:
        assert_allclose(factor.T @ factor, np.eye(factor.shape[1]), atol=1e-6)
    assert_allclose(expand(model.core, model.factors) / scale, dense, atol=1e-4)


def test_a_prepared_tucker_goes_on_from_a_model():
    packed = spbench.prepare(tensor(counts(12, 10, 2)), 3, "slim", op="tucker")
    assert packed.ranks == (3, 3, 2)
    whole, first = spbench.tucker(packed, iterations=5), spbench.tucker(packed, iterations=2)
    assert_allclose(spbench.tucker(packed, 3, 3, first).history, whole.history[2:], atol=1e-12)
    assert spbench.tucker(packed, iterations=500, tolerance=1e-3).iterations < 50
    assert spbench.tucker(packed, iterations=5, restarts=4).fit >= whole.fit


@pytest.mark.parametrize("tolerance", [0, 0.05])
@pytest.mark.parametrize("dense", [counts(12, 10, 8), with_empty_slices(), with_outlier()])
def test_cp_apr_equals_pyttbs(dense, tolerance):
    pyttb = pytest.importorskip("pyttb")
    start, weights = random_factors(dense.shape, [3] * 3), np.array([1.0, 5, 0.1])
    start[1][0, 0] = 0
    theirs = pyttb.ktensor([np.array(factor, order="F") for factor in start], weights)
    best, _, facts = pyttb.cp_apr(
        tensor(dense).to_pyttb(), 3, init=theirs, maxiters=12, stoptol=tolerance, printitn=0
    )
    model = spbench.cp_apr(tensor(dense), 3, 12, (weights, start), tolerance=tolerance)
    assert_allclose(model.log_likelihood, facts["obj"], rtol=1e-10)
    assert model.iterations == len(facts["times"])
    assert_allclose(cp_dense(model.weights, model.factors), best.full().data, 1e-7, 1e-9)
    assert_allclose([factor.sum(axis=0) for factor in model.factors], 1)


@pytest.mark.parametrize("dense", [counts(40, 10, 8), with_empty_slices()])
def test_non_negative_cp_equals_tensorlys(dense):
    decomposition = pytest.importorskip("tensorly.decomposition")
    start = random_factors(dense.shape, [5] * 3)
    theirs = decomposition.non_negative_parafac_hals(
        dense, 5, 20, (np.ones(5), [one.copy() for one in start]), tol=0
    )
    model = spbench.cp(tensor(dense), 5, 20, start, nonnegative=True, format="reference")
    assert min(factor.min() for factor in model.factors) >= 0
    assert model.fit > 1 - np.linalg.norm(dense - cp_dense(*theirs)) / np.linalg.norm(dense) - 1e-3


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_non_negative_cp_recovers_planted_factors(dtype):
    planted = [np.where(one > 0.5, one, 0) for one in random_factors((20, 15, 10), [3] * 3)]
    dense = tensor(cp_dense(np.ones(3), planted))
    model = spbench.cp(dense, 3, 300, nonnegative=True, restarts=5, format="reference", dtype=dtype)
    assert model.fit > 0.999


def test_non_negative_cp_takes_an_outlier_and_negative_data():
    dense = with_outlier()
    model = spbench.cp(tensor(dense), 8, 30, nonnegative=True, format="reference")
    assert np.linalg.norm(dense - cp_dense(model.weights, model.factors)) < 32
    model = spbench.cp(tensor(-counts(5, 4, 3)), 2, nonnegative=True, format="reference")
    assert model.fit == 0


def test_the_command_writes_a_tucker_model_for_numpy(tmp_path):
    dense, path = with_empty_slices(), tmp_path / "model.npz"
    options = {"variant": "reference", "threads": 1, "samples": 1, "write_result": path}
    (record,) = spbench.run(tensor(dense), core="3x2x6", iterations=3, **options)
    saved = np.load(path)
    factors = [saved[f"factor_{mode}"] for mode in (1, 2, 3)]
    residual = np.linalg.norm(dense - expand(saved["core"], factors))
    assert_allclose(record["fit"], 1 - residual / np.linalg.norm(dense))
    assert_allclose(factors[2].T @ factors[2], np.eye(6), atol=1e-12)


SMALL = counts(4, 3, 5)
SIGNED = random_factors(SMALL.shape, [2] * 3, -1)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: spbench.cp_apr(tensor(-SMALL), 2), ValueError, "negative value -"),
        (lambda: spbench.cp_apr(tensor(SMALL), 2, init=SIGNED), ValueError, "must not be negative"),
        (lambda: spbench.cp(tensor(SMALL), 2, 1, SIGNED, nonnegative=True), ValueError, "negative"),
        (lambda: spbench.cp_apr(tensor(SMALL), inner_iterations=0), ValueError, "inner_iterations"),
        (lambda: spbench.tucker(tensor(SMALL), (2, 2)), ValueError, "2 ranks"),
        (lambda: spbench.tucker(tensor(SMALL), 0), ValueError, "a rank must be"),
        (lambda: spbench.tucker(tensor(SMALL), 3, init=SIGNED), ValueError, "factor 0"),
        (lambda: spbench.ttmc(tensor(SMALL), SIGNED[::-1]), ValueError, "factor 2"),
        (lambda: spbench.cp(spbench.prepare(tensor(SMALL), op="tucker")), TypeError, "PreparedCp"),
        (
            lambda: spbench.tucker(spbench.Tensor([[99] * 12], [1.0]), 100),
            spbench.ResourceError,
            "result of TTMc for mode",
        ),
    ],
)
def test_bad_arguments_get_a_clear_error(call, error, message):
    with pytest.raises(error, match=message):
        call()
