"""The product of two sparse tensors, in the library and from kernels in Python."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal

import spbench

MATRIX = sp.random(60, 40, 0.2, "csr", random_state=1)

pytestmark = pytest.mark.filterwarnings("ignore:noisy", "ignore:.*outnumber")


def sparse(dense):
    return spbench.Tensor(np.argwhere(dense), dense[dense != 0], dense.shape)


def dense(tensor):
    array = np.zeros(tensor.shape, tensor.values.dtype)
    array[tuple(tensor.coords.T)] = tensor.values
    return array


@pytest.mark.parametrize("density", [0.02, 0.5])
@pytest.mark.parametrize(
    "modes", [0, 1, (0, -1), ([0, 2], [2, 0]), ([2, 0], [0, 2]), ([0, 1, 2], [2, 1, 0])]
)
def test_a_contraction_equals_tensordot(modes, density):
    random = np.random.default_rng(0)
    a, b = (random.poisson(density, shape).astype(float) for shape in [(6, 5, 4), (4, 5, 6)])
    got = spbench.contract(sparse(a), sparse(b), modes, format="reference")
    assert_array_equal(dense(got), np.atleast_1d(np.tensordot(a, b, modes)))


def test_a_tensor_with_itself_keeps_its_type_and_may_be_empty():
    a = np.random.default_rng(1).poisson(0.4, (5, 5, 5))
    tensor = sparse(a)
    got = spbench.contract(tensor, tensor, ([0, 1], [1, 2]))
    assert got.values.dtype == np.int64
    assert_array_equal(dense(got), np.tensordot(a, a, ([0, 1], [1, 2])))
    single = MATRIX.astype(np.float32)
    assert spbench.contract(single, single.T, 1).values.dtype == np.float32
    nothing = spbench.contract(sp.csr_array((3, 4)), sp.csr_array((4, 2)), 1)
    assert (nothing.shape, nothing.nnz) == ((3, 2), 0)


def test_a_contraction_refuses_what_it_cannot_do():
    with pytest.raises(spbench.InputError, match="size 40, but it is paired with mode 0"):
        spbench.contract(MATRIX, MATRIX, 1)
    with pytest.raises(spbench.InputError, match="no mode 2"):
        spbench.contract(MATRIX, MATRIX, (2, 0))
    with pytest.raises(spbench.Error, match="real numbers"):
        spbench.contract(MATRIX * 1j, MATRIX.T, 1)
    column = sp.csr_array(np.ones((1_000_000, 1)))
    with pytest.raises(spbench.ResourceError, match=r"about 1e\+12 entries"):
        spbench.contract(column, column.T, 1)


def run(function, **options):
    kernels = {"plugin": {"mine": function}, "variant": ["reference", "mine"]}
    return spbench.run(MATRIX, op="spgemm", threads=1, **kernels, **options)[1]


def test_scipy_is_a_rival_and_its_unsorted_rows_are_wrong():
    (record,) = spbench.run(MATRIX, op="spgemm", variant="scipy", threads=1, samples=2)
    assert record["result_nnz"] == (MATRIX @ MATRIX.T).nnz
    with pytest.warns(UserWarning, match="wrong"):
        record = run(lambda problem: lambda: problem.matrix @ problem.other, samples=2)
    assert "not sorted" in record["reason"]


@pytest.mark.filterwarnings("ignore:.*wrong", "ignore:.*skipped")
@pytest.mark.parametrize(("updates", "status"), [(True, "ok"), (False, "wrong"), (None, "skipped")])
def test_a_kernel_in_python_reuses_its_structure(updates, status):
    def spgemm(problem):
        def call():
            return (problem.matrix @ problem.other).sorted_indices()

        def update(result):
            if updates:
                result.data[:] = call().data

        if updates is not None:
            call.update = update
        return call

    assert run(spgemm, reuse_structure=True, samples=2)["status"] == status
