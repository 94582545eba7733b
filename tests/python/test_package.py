"""Tests of the installed package. Run `pip install '.[test]'`, and then `pytest tests/python`."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import textwrap
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

import spbench

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "data/sample.tns"
RANDOM = np.random.default_rng(1)
MATRIX = sp.random(300, 200, 0.05, "csr", random_state=1)
SHAPE = (6, 40, 9)
TENSOR = spbench.Tensor(RANDOM.integers(0, SHAPE, (500, 3)), RANDOM.random(500), SHAPE)
FACTORS = [RANDOM.random((size, 4)) for size in SHAPE]


@pytest.fixture(scope="module")
def a():
    return spbench.prepare(MATRIX, format="csr", threads=2)


def test_load_gives_what_numpy_reads():
    lines = np.loadtxt(SAMPLE)
    tensor = spbench.load(SAMPLE)
    assert_array_equal(tensor.coords, lines[:, :-1] - 1)
    assert_array_equal(tensor.values, lines[:, -1])


def test_a_bad_file_is_named_even_in_latin_1(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.tns")
    path.write_text("1 1 1\n1 x 2\n")
    with pytest.raises(spbench.InputError, match=r"caf.*\.tns:2"):
        spbench.load(path)


@pytest.mark.parametrize("convert", [sp.csr_array, sp.csc_matrix, sp.coo_array, sp.lil_matrix])
def test_a_scipy_matrix_keeps_its_shape(convert):
    matrix = convert(sp.coo_array(([2, 3], ([1, 70], [40, 0])), shape=(90, 50)))
    assert_array_equal(spbench.prepare(matrix, format="csr") @ range(50), matrix @ np.arange(50))


def test_a_message_from_any_thread_speaks_as_python_does(tmp_path):
    (path := tmp_path / "a.tns").write_text("1 1 1 1\n" * 400_000 + "1 1 3 1\n")
    with pytest.raises(spbench.InputError, match="the index 3 in mode 2 "):
        spbench.load(path, shape=(2, 2, 2), base=1)
    with pytest.raises(spbench.InputError, match=r'\(0, 0, 0\) .* .duplicates="error"'):
        spbench.load(path, duplicates="error")


def test_a_loaded_matrix_keeps_its_shape(tmp_path):
    shift = sp.eye(5, k=1)
    scipy.io.mmwrite(tmp_path / "shift.mtx", shift)
    prepared = spbench.prepare(spbench.load(tmp_path / "shift.mtx"), format="csr")
    assert_array_equal(prepared @ np.arange(5.0), [1, 2, 3, 4, 0])


def test_a_matrix_that_cannot_keep_its_shape_is_refused():
    vast = spbench.Tensor([[7, 8]], [2.0], (2**50, 9))
    with pytest.raises(spbench.ResourceError, match='compact="always"'):
        spbench.prepare(vast)
    with pytest.raises(spbench.ResourceError, match='compact="always"'):
        spbench.prepare(spbench.Tensor([[7, 8]], [2.0], (9, 2**24)), k=2**20, format="csr")
    assert spbench.prepare(vast, format="csr", compact="always").shape == (1, 1)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (3, 3)])
def test_a_matrix_may_be_empty(shape):
    product = spbench.prepare(sp.csr_array(shape)) @ np.ones(shape[1])
    assert_array_equal(product, np.zeros(shape[0]))


def test_a_flattened_tensor_follows_its_coordinates():
    prepared = spbench.prepare(TENSOR, col_modes=[0], compact="always")
    x = RANDOM.random(6)
    right = np.tensordot(x, TENSOR.to_pyttb().full().data, 1)
    assert_allclose(prepared @ x[prepared.col_coords[:, 0]], right[tuple(prepared.row_coords.T)])
    assert prepared.shape[0] == np.count_nonzero(right)


def test_fitting_arrays_are_not_copied():
    tensor = spbench.Tensor(TENSOR.coords, TENSOR.values, SHAPE)
    assert tensor.coords is TENSOR.coords and tensor.values is TENSOR.values
    prepared = spbench.prepare(sp.eye(100_000), format="csr")
    x, y = np.arange(100_000.0), np.empty(100_000)
    x.flags.writeable = False
    tracemalloc.start()
    assert prepared.apply(x, out=y) is y
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10
    assert_array_equal(y, x)
    assert spbench.empty((3, 5), np.float32).ctypes.data % 64 == 0


def spoilt(matrix, name, position, value):
    matrix = matrix.copy()
    getattr(matrix, name)[position] = value
    return matrix


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda a: a @ np.ones(199), ValueError, r"shape \(199,\), but must have \(200,\)"),
        (lambda a: a @ np.ones((200, 2, 2)), ValueError, "shape"),
        (lambda a: a @ MATRIX.T, TypeError, "toarray"),
        (lambda a: a.apply(np.ones(200, complex), np.ones(300)), TypeError, "complex128"),
        (lambda a: a @ None, TypeError, "object"),
        (lambda a: a.apply(np.ones(200), np.ones(300, "f")), TypeError, "float64"),
        (lambda a: a.apply(np.ones(200), np.ones(600)[::2]), ValueError, "contiguous"),
        (lambda a: a.apply((y := np.ones(300))[:200], y), ValueError, "overlaps"),
        (lambda a: spbench.prepare(spoilt(MATRIX, "indices", 5, 200)), ValueError, "index 200"),
        (lambda a: spbench.prepare(spoilt(MATRIX, "indptr", 5, 10**6)), ValueError, "offsets"),
        (lambda a: spbench.prepare(np.eye(2)), TypeError, "ndarray"),
        (lambda a: spbench.prepare(MATRIX, format="best"), ValueError, "not one of auto"),
        (lambda a: spbench.prepare(MATRIX, k=0), ValueError, "^k must"),
        (lambda a: spbench.prepare(MATRIX, dtype="i32"), ValueError, "cannot hold"),
        (lambda a: spbench.prepare(TENSOR, col_modes=[3]), ValueError, "no mode 3"),
        (lambda a: spbench.Tensor([[0, 2]], [1], (2, 2)), ValueError, "mode 1 has the index 2"),
        (lambda a: spbench.Tensor([[0, -1]], [1], (2, 2)), ValueError, "negative"),
        (lambda a: spbench.Tensor([[0.5, 1]], [1]), TypeError, "integers"),
        (lambda a: spbench.Tensor([[0, 1]], [1, 2]), ValueError, "shape"),
        (lambda a: spbench.mttkrp(TENSOR, FACTORS, 3), ValueError, "no mode 3"),
        (lambda a: spbench.mttkrp(TENSOR, FACTORS[::-1]), ValueError, "factor 2"),
        (lambda a: spbench.cp(TENSOR, 5, init=FACTORS), ValueError, "factor 0"),
        (lambda a: spbench.cp(spbench.Tensor([[0, 2**60]], [1])), RuntimeError, "memory"),
        (lambda a: spbench.empty(3, object), TypeError, "dtype"),
        (lambda a: spbench.empty(-1), ValueError, "negative"),
        (lambda a: pickle.dumps(a), TypeError, "prepare it in each process"),
        (lambda a: spbench.run("none.tns"), ValueError, "none.tns"),
        (lambda a: spbench.run(SAMPLE, colour=1), ValueError, "`colour`"),
        (lambda a: spbench.run(SAMPLE, min_time=-1), ValueError, "`min_time`"),
        (lambda a: spbench.run(MATRIX, dtype="i32"), RuntimeError, '; values="ones" replaces'),
        (lambda a: spbench.run(TENSOR, col_modes=4), ValueError, "^tensor0.npz: `col_modes`"),
        (lambda a: spbench.prepare(MATRIX, compact="no"), ValueError, "^compact: "),
        (lambda a: spbench.prepare(TENSOR, op="mttkrp", transpose=True), ValueError, "compact do"),
        (lambda a: spbench.cp(TENSOR, rank=0), ValueError, "^rank must"),
        (lambda a: spbench.load(SAMPLE, shape=[9]), ValueError, ": shape gives 1 size"),
    ],
)
def test_a_mistake_raises_an_exception(a, call, error, words):
    with pytest.raises(error, match=words):
        call(a)


def test_ctrl_c_from_another_thread_stops_an_endless_call():
    # A shell starts a background job with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can run only if the call has released the GIL.
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        spbench.cp(TENSOR, rank=4, iterations=2**31 - 1)
    assert spbench.cp(TENSOR, rank=4, iterations=1).iterations == 1


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_applies_what_its_parent_prepared(a):
    x = np.ones(200)
    right = a @ x
    fork = multiprocessing.get_context("fork")
    child = fork.Process(target=lambda: assert_array_equal(a @ x, right), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.filterwarnings("ignore:noisy")
def test_run_returns_records_of_files_and_of_tensors():
    records = spbench.run(SAMPLE, MATRIX, format=["csr", "slim"], threads=[2], samples=1)
    assert [(one["tensor"], one["variant"], one["status"]) for one in records] == [
        (tensor, variant, "ok") for tensor in ("sample", "tensor1") for variant in ("rows", "slim")
    ]
    assert records[-1]["nnz"] == MATRIX.nnz


@pytest.mark.filterwarnings("ignore:noisy")
@pytest.mark.parametrize("convert", [sp.coo_array, spbench.Tensor.from_scipy])
def test_run_times_a_matrix_as_prepare_would_prepare_it(convert):
    matrix = sp.csr_array((np.ones(2, "f4"), ([1, 3], [1, 4])), shape=(5, 6))
    (record,) = spbench.run(convert(matrix), variant="reference", samples=1)
    assert (record["rows"], record["cols"], record["dtype"]) == (5, 6, "f32")


def run_python(code, **environment):
    start = "import os, signal, threading, time, numpy as np, scipy.sparse as sp, spbench\n"
    command = [sys.executable, "-c", start + textwrap.dedent(code)]
    return subprocess.run(command, timeout=120, env=os.environ | environment).returncode


@pytest.mark.parametrize("call", ["a @ x", "spbench.cp(sp.eye(9), 2, 2**31 - 1)"])
def test_python_can_fork_and_exit_while_another_thread_is_in_a_call(call):
    code = f"""
        a, x = spbench.prepare(sp.random(300, 300, 0.3), format="csr", threads=1), np.ones(300)
        def loop():
            while True: {call}
        threading.Thread(target=loop, daemon=True).start()
        for _ in range(8):
            time.sleep(0.02)
            if (child := os.fork()) == 0:
                signal.alarm(60), a @ x, os._exit(0)
            assert os.waitpid(child, 0)[1] == 0
    """
    assert run_python(code) == 0


def test_ctrl_c_stops_a_load_from_a_stalled_pipe():
    code = """
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        signal.signal(signal.SIGINT, lambda *_: exit(7))
        spbench.load(f"/dev/fd/{os.pipe()[0]}")
    """
    assert run_python(code) == 7


def test_run_has_every_core_although_openmp_has_pinned_python():
    most = max(one["threads"] for one in spbench.run(SAMPLE, format="csr", samples=1))
    code = f"exit(spbench.run('{SAMPLE}', format='csr', threads='max', samples=1)[0]['threads'])"
    assert run_python(code, OMP_PROC_BIND="close") == most


def test_the_command_is_installed():
    printed = subprocess.check_output([Path(sys.executable).parent / "spbench", "--version"])
    assert printed.decode() == f"spbench {spbench.__version__}\n"


def test_the_example_draws_its_plot(tmp_path):
    example = [sys.executable, ROOT / "examples/decompose.py", SAMPLE, tmp_path / "a.png"]
    assert subprocess.check_output([*example, "--rank=4"]).startswith(b"fit 0.")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_one_packing_serves_many_starts_and_the_best_wins():
    packed = spbench.prepare(
        TENSOR, op="cp", k=4, format_parameters={"slim-tune": "shared_walks:on"}
    )
    assert "modes" in packed.detail
    for _ in range(2):
        model = spbench.cp(packed, iterations=5, init=FACTORS)
        assert_allclose(model.history, spbench.cp(TENSOR, 4, 5, FACTORS, format="coo").history)
    assert len(model.history) == 5 and model.history[-1] == pytest.approx(model.fit)
    fits = [spbench.cp(packed, iterations=2, restarts=count).fit for count in (1, 4, 16)]
    assert fits == sorted(fits) and fits[0] < fits[-1]
    with pytest.raises(spbench.InputError, match="settled"):
        spbench.cp(packed, 5)
    with pytest.raises(spbench.InputError, match="restarts"):
        spbench.cp(packed, restarts=0)


def test_a_non_negative_tensor_gets_a_non_negative_start():
    # At rank 1, the factors keep the signs of a non-negative start.
    for seed in range(8):
        assert min(one.min() for one in spbench.cp(TENSOR, 1, 1, seed=seed).factors) >= 0


def test_a_loaded_tensor_follows_changes_to_its_arrays_and_can_be_pickled(tmp_path):
    path = tmp_path / "t.tns"
    path.write_text("1 1 2\n2 2 3\n")
    plain, changed, replaced, grown = (spbench.load(path) for _ in range(4))
    changed.values[0] = 5
    replaced.values = np.array([7.0, 1])
    grown.shape = (3, 2)
    products = [
        spbench.prepare(one, format="reference") @ np.ones(2)
        for one in (plain, changed, replaced, grown)
    ]
    assert [one.tolist() for one in products] == [[2, 3], [5, 3], [7, 1], [2, 3, 0]]
    assert_array_equal(pickle.loads(pickle.dumps(plain)).coords, [[0, 0], [1, 1]])
