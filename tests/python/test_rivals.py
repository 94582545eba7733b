"""`--rival`, with a stand-in for each real program."""

import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import spbench

SHAPE = (5, 7, 6)
TENSOR = spbench.Tensor(np.argwhere(np.ones(SHAPE)), np.random.default_rng(1).random(210), SHAPE)

pytestmark = pytest.mark.filterwarnings("ignore:noisy", "ignore:.*(wrong|failed)")


def executable(path, line):
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def race(tmp_path):
    stand_in = shlex.join([sys.executable, str(Path(__file__).with_name("stand_in.py"))])
    program = executable(tmp_path / "a program", f'exec {stand_in} "$@"')

    def run(name, op="cp", **options):
        options = {"threads": 1, "samples": 2, "rank": None if op == "spmv" else 3} | options
        return spbench.run(TENSOR, op=op, rival={name: program}, variant=name, **options)

    return run


def test_splatt_gets_its_best_setting_and_its_factors_are_checked(race):
    cp, mttkrp = race("splatt", ["cp", "mttkrp"], iterations=4)
    assert [cp["compute_ms"], mttkrp["compute_ms"]] == pytest.approx([100, 50])
    assert (cp["timed_by"], cp["checked"], mttkrp["checked"]) == ("itself", True, False)
    assert (cp["detail"], cp["figures"]) == ("settings=--csf,all", "iterations=4")
    assert 0.4 < cp["fit"] < 1 and cp["format_bytes"] == 1536 and cp["pack_ms"] is None


def test_alto_is_checked_from_its_start_and_runs_longer_if_its_clock_is_coarse(race):
    (record,) = race("intel-alto", iterations=3, seed=7)
    assert (record["status"], record["checked"]) == ("ok", True)
    assert [record["compute_ms"], record["pack_ms"]] == pytest.approx([0.4, 3])
    assert (record["detail"], record["figures"]) == ("timed_iterations=30", "iterations=3")


def test_splatts_tucker_is_unchecked_and_needs_its_branch(race, monkeypatch):
    tucker, ttmc = race("splatt", ["tucker", "ttmc"], iterations=4)
    assert [tucker["compute_ms"], ttmc["compute_ms"]] == pytest.approx([200, 50])
    assert (tucker["fit"], tucker["checked"]) == (0.4, False)
    monkeypatch.setenv("STAND_IN_FAULT", "master")
    with pytest.raises(spbench.ResourceError, match="has no 'tucker'"):
        race("splatt", "tucker")


def test_altos_cp_apr_is_checked_from_its_start(race, monkeypatch):
    (record,) = race("intel-alto", "cp-apr", iterations=3)
    assert (record["compute_ms"], record["checked"]) == (pytest.approx(30), True)
    assert record["log_likelihood"] < 0
    monkeypatch.setenv("STAND_IN_FAULT", "likelihood")
    assert "but its start gives" in race("intel-alto", "cp-apr")[0]["reason"]


@pytest.mark.parametrize(("error", "status"), [(0, "ok"), (0.01, "wrong")])
def test_a_declared_tucker_is_held_to_its_factors(error, status, tmp_path):
    model = spbench.tucker(TENSOR, 2, format="reference")
    for mode, factor in enumerate(model.factors):
        np.savetxt(tmp_path / f"{mode + 1}.mat", factor)
    declaration = tmp_path / "other.py"
    declaration.write_text(
        "from spbench_host.program import Program\n"
        "tucker = Program('', r'took (\\S+)', fit=r'fit (\\S+)', factors='{mode}.mat')\n"
    )
    line = f"cp '{tmp_path}'/*.mat .; echo took 1.00 fit {model.fit + error:.7f}"
    rival = {declaration: executable(tmp_path / "run", line)}
    (record,) = spbench.run(TENSOR, op="tucker", rank=2, rival=rival, variant="other", threads=1)
    assert (record["status"], bool(record["checked"])) == (status, status == "ok")


def test_tacos_source_is_compiled_and_timed_by_spbench(race):
    (record,) = race("taco", "spmv")
    assert (record["timed_by"], record["checked"]) == ("spbench", True) and record["compile_ms"] > 0


@pytest.mark.parametrize(
    ("name", "fault", "words"),
    [
        ("splatt", "fit", "wrong: it reports a fit of 0."),
        ("splatt", "rows", "failed: its factor of mode 1 has the shape (4, 3)"),
        ("splatt", "crash", "failed: a program crashed: Aborted; its last lines were:\nits last"),
        ("intel-alto", "fit", "from its start"),
        ("intel-alto", "nan", "wrong: it reports a fit of nan"),
        ("intel-alto", "silence", "its last lines were:\nits last words"),
        ("taco", "sum", "wrong"),
        ("taco", "silence", "wrote no source"),
    ],
)
def test_a_faulty_program_gets_no_time(name, fault, words, race, monkeypatch):
    monkeypatch.setenv("STAND_IN_FAULT", fault)
    (record,) = race(name, "spmv" if name == "taco" else "cp")
    assert words in f"{record['status']}: {record['reason']}" and record["compute_ms"] is None


@pytest.mark.parametrize(
    "options",
    [{"cold": True}, {"dtype": "f32"}, {"out_mode": 2}, {"op": "cp", "nonnegative": True}],
)
def test_what_a_program_cannot_do_is_skipped(options, race):
    with pytest.raises(spbench.ResourceError, match="was skipped"):
        race("splatt", **{"op": "mttkrp"} | options)


def test_a_declaration_adds_a_program(tmp_path):
    declaration = tmp_path / "other.py"
    declaration.write_text(
        "from spbench_host.program import Program\n"
        "cp = Program(command='{tensor} {k}', iteration_time=r'took (\\S+) s')\n"
    )
    line = 'echo "took $(grep -c "^[1-5] [1-7] [1-6] " "$1").$2$OMP_NUM_THREADS s"'
    rival = {declaration: executable(tmp_path / "run", line)}
    (record,) = spbench.run(TENSOR, op="cp", rank=3, rival=rival, variant="other", threads=1)
    assert (record["compute_ms"], record["checked"]) == (pytest.approx(210_310), False)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rival": "alto=/bin/true"}, "not one of intel-alto, splatt, taco"),
        ({"rival": "splatt=/no/such"}, "does not exist"),
        ({"rival": "splatt=/"}, "not an executable"),
        ({"rival": "scipy=/bin/true"}, "takes no path"),
        ({"variant": "splatt"}, "splatt=PATH"),
    ],
)
def test_a_mistaken_rival_is_refused(options, words):
    with pytest.raises(spbench.InputError, match=words):
        spbench.run(TENSOR, **options)
