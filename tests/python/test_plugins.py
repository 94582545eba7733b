"""Kernels in Python, through the installed command."""

import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import spbench

SAMPLE = Path(__file__).parents[2] / "data/sample.tns"
COMMAND = Path(sys.executable).parent / "spbench"
MATRIX = sp.random(60, 40, 0.2, "csr", random_state=1)

pytestmark = pytest.mark.filterwarnings("ignore:noisy", "ignore:.*outnumber")


def run(tensor=MATRIX, **options):
    return spbench.run(tensor, **{"threads": 1, "samples": 2, "variant": "mine"} | options)


def plugin(folder, source):
    path = folder / "mine.py"
    path.write_text("import os, time\nimport numpy as np\n" + textwrap.dedent(source))
    return path


def failure_of(folder, source, **options):
    with pytest.warns(UserWarning, match="failed|wrong"):
        mine, other = run(plugin=plugin(folder, source), variant=["mine", "reference"], **options)[
            ::-1
        ]
    assert other["status"] == "ok"
    return f"{mine['status']}: {mine['reason']}"


@pytest.mark.parametrize("op", ["spmv", "spmm", "sddmm", "gcn", "mttkrp", "cp", "tucker", "spgemm"])
def test_a_starter_computes_what_our_own_kernel_does(op, tmp_path):
    starter = tmp_path / "mine.py"
    starter.write_bytes(
        subprocess.check_output([COMMAND, "source", "--starter", "python", "--op", op])
    )
    tensor = SAMPLE if op in ("mttkrp", "cp") else sp.random(50, 50, 0.2, random_state=2)
    records = run(tensor, op=op, plugin=starter, variant=["reference", "mine"])
    ours, mine = (one for one in records if one["op"] == op)
    assert (mine["status"], mine["timed_by"], mine["checked"]) == ("ok", "spbench", True)
    assert mine["checksum"] == pytest.approx(ours["checksum"], rel=1e-9)


def test_there_is_no_starter_for_an_operation_without_a_plugin_form():
    done = subprocess.run([COMMAND, "source", "--starter=python", "--op=mul"], capture_output=True)
    assert (done.returncode, done.stdout) == (2, b"")


@pytest.mark.parametrize(
    "options",
    [
        {"dtype": ["f32", "c64", "i32"], "values": "ones", "index": 64},
        {"layout": "col", "cold": True},
        {"transpose_b": True, "rounds": 2, "threads": 2},
    ],
)
def test_scipy_is_a_variant(options):
    assert {one["status"] for one in run(variant="scipy", k=3, **options)} == {"ok"}


def test_pyttb_and_tensorly_serve_cp():
    tensor = spbench.Tensor(np.argwhere(np.ones((4, 3, 5))), np.random.default_rng(1).random(60))
    records = run(tensor, op="cp", rank=2, iterations=2, variant=["reference", "pyttb", "tensorly"])
    assert [one["fit"] for one in records] == pytest.approx([records[0]["fit"]] * 3, abs=1e-10)


def test_pyttb_and_tensorly_serve_tucker_and_pyttb_runs_its_own_cp_apr():
    tensor = spbench.Tensor(np.argwhere(np.ones((4, 3, 5))), np.random.default_rng(1).random(60))
    records = run(tensor, core="2x3x2", iterations=2, variant=["reference", "pyttb", "tensorly"])
    assert [one["fit"] for one in records] == pytest.approx([records[0]["fit"]] * 3, abs=1e-10)
    ours, theirs = run(tensor, op="cp-apr", rank=2, iterations=2, variant=["reference", "pyttb"])
    assert theirs["log_likelihood"] == pytest.approx(ours["log_likelihood"], rel=1e-10)
    assert (theirs["timed_by"], theirs["checked"]) == ("itself", True)


def test_a_missing_package_or_interpreter_is_named(tmp_path, monkeypatch):
    (tmp_path / "scipy.py").write_text("raise ImportError('hidden')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(spbench.ResourceError, match="not installed.*hidden"):
        run(variant="scipy")
    with pytest.raises(spbench.ResourceError, match="cannot run /no/python"):
        run(variant="scipy", python="/no/python")
    with pytest.raises(spbench.ResourceError, match="does not work as Python"):
        run(variant="scipy", python="false")


def test_a_function_takes_its_closure_and_numba_gets_the_threads():
    import numba

    expected_threads = 2

    @numba.njit(parallel=True)
    def multiply(offsets, columns, values, x, out):
        for row in numba.prange(len(out)):
            total = 0.0
            for entry in range(offsets[row], offsets[row + 1]):
                total += values[entry] * x[columns[entry]]
            out[row] = total

    def spmv(problem):
        assert problem.threads == numba.get_num_threads() == expected_threads
        arrays = problem.row_offsets, problem.column_indices, problem.values
        return lambda x, out: multiply(*arrays, x, out)

    (record,) = run(plugin={"mine": spmv}, threads=expected_threads)
    assert record["status"] == "ok" and record["compile_ms"] > 0


def test_a_call_is_pinned_and_works_on_the_programs_own_memory():
    def spmv(problem):
        def call(x, out):
            assert len(os.sched_getaffinity(0)) == 1
            assert not any(array.flags.owndata for array in (x, problem.matrix.data))
            out[:] = problem.matrix @ x

        return call

    assert run(plugin={"mine": spmv}, bind="spread")[0]["status"] == "ok"


def test_each_phase_goes_to_its_own_field(tmp_path):
    # The process's clock is replaced, so that the times are exact.
    source = """
    import sys
    now = [0.0]
    time.perf_counter = sys.modules["spbench_host.calls"].perf_counter = lambda: now[0]
    def spend(seconds):
        now[0] += seconds
    class Lazy:
        def __init__(self, y): self.y = y
        def block_until_ready(self): spend(3)
        def __array__(self, *args, **options): return spend(1000) or self.y
    def spmv(problem):
        with problem.phase("assemble"):
            spend(500)
        spend(100)
        first = [70]
        def call(x, out):
            spend(2 + (first.pop() if first else 0))
            return Lazy(problem.matrix @ x)
        call.convert = lambda x: spend(1000) or x.copy()
        problem.detail, problem.format_bytes = f"block={problem.params['BLOCK'] + 1}", 77
        return call
    """
    (record,) = run(plugin=plugin(tmp_path, source), plugin_param={"BLOCK": 4})
    seconds = [round(record[f"{p}_ms"] / 1000) for p in ("pack", "compile", "assemble", "compute")]
    assert seconds == [100, 70, 500, 5]
    assert (record["detail"], record["format_bytes"]) == ("block=5", 77)


def test_the_fastest_way_is_taken_and_one_may_decline(tmp_path):
    source = """
    import sys
    now = [0.0]
    sys.modules["spbench_host.calls"].perf_counter = lambda: now[0]
    def spmv(problem):
        def taking(seconds):
            def call(x, out):
                now[0] += seconds
                return problem.matrix @ x
            return lambda: call
        return {"slow": taking(2), "none": lambda: None, "fast": taking(1), "slower": taking(3)}
    """
    assert run(plugin=plugin(tmp_path, source))[0]["detail"] == "way=fast"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("None", "wrong"),
        ("x.fill(0) or np.zeros(60)", "wrong"),
        ("kept.setdefault(0, problem.matrix @ x)", "wrong"),
        ("0.0", "shape ()"),
        ("problem.matrix @ x * 1j", "complex128"),
        (
            "1 / 0",
            'ZeroDivisionError: division by zero\nTraceback (most recent call last):\n  File "',
        ),
        ("exit(0)", "SystemExit"),
        ("os._exit(0)", "exit code 0"),
        ("os.abort()", "crashed"),
        ("time.sleep(600)", "time"),
    ],
)
def test_a_bad_call_ends_its_own_case(call, words, tmp_path):
    source = f"kept = {{}}\ndef spmv(problem):\n    return lambda x, out: {call}"
    said = failure_of(tmp_path, source, timeout=3 if "sleep" in call else None)
    assert words in said and "spbench_host" not in said


def test_a_syntax_error_shows_its_line(tmp_path):
    assert 'mine.py", line 3' in failure_of(tmp_path, "def spmv(:")


def test_resume_notices_a_change_to_a_module_that_the_plugin_imports(tmp_path):
    helper, results = tmp_path / "helper.py", tmp_path / "r.csv"
    mine = plugin(tmp_path, "from helper import spmv")
    command = [COMMAND, "run", SAMPLE, "--plugin", mine, "--variant=mine", "--threads=1"]

    def resumed(detail):
        helper.write_text(
            f"def spmv(p):\n p.detail = '{detail}'\n return lambda x, _: p.matrix @ x"
        )
        subprocess.run([*command, "--samples=1", "--resume", "-o", results], check=True)
        return results.read_text()

    assert resumed("first") == resumed("first")
    assert "the second" in resumed("the second")


def test_the_interpreter_does_not_outlive_the_program(tmp_path):
    note = tmp_path / "pid"
    source = f"def spmv(p):\n os.symlink(str(os.getpid()), '{note}')\n time.sleep(600)"
    command = [COMMAND, "run", SAMPLE, "--plugin", plugin(tmp_path, source), "--variant=mine"]
    with subprocess.Popen([*command, "--in-process"]) as program:
        while not note.is_symlink() and program.poll() is None:
            time.sleep(0.05)
        program.kill()
    for _ in range(600):
        try:
            if ") Z" in Path("/proc", note.readlink(), "stat").read_text():
                return
        except (FileNotFoundError, ProcessLookupError):
            return
        time.sleep(0.05)
    pytest.fail("it is still running")
