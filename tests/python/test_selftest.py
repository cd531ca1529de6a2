"""`tensorflow-directml selftest`. `nox -s release` runs the whole command."""

import json

import pytest
import tensorflow as tf
import tensorflow_directml as dml
from tensorflow_directml._cli import back_ends, main, selftest
from tensorflow_directml._cli.jobs import trials
from tensorflow_directml._cli.jobs.cases import CASES, Case
from tensorflow_directml._cli.outcome import CommandError

from tests.overrides import has_matrix_units


@pytest.fixture
def attempt(gpu):
    return lambda case: trials.attempt(lambda: trials.compare(tf, case))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_every_case_passes(attempt, case):
    before = dml.stats().fallbacks.items()
    result = attempt(case)
    assert result["status"] == "passed", result["detail"]
    on_host = {op for op, _ in dml.stats().fallbacks.items() - before}
    assert on_host <= {"Pack", "Transpose"}, "only the gradients' int32 shapes belong on the host"


@pytest.mark.parametrize(
    "case", [case for case in CASES if case.is_product], ids=lambda case: case.name
)
def test_the_matrix_units_run_what_they_take_and_the_rest_is_skipped(gpu, case):
    result = trials.attempt(lambda: trials.by_matrix_units(tf, case))
    taken = case.dtype == "float16" and has_matrix_units()
    assert result["status"] == ("passed" if taken else "skipped"), result["detail"]


def test_a_product_is_timed_with_and_without_matrix_units(gpu):
    detail = trials.time_product(tf, "float16")["detail"]
    assert detail.count("GFLOPS") == 1 + has_matrix_units()


@pytest.mark.parametrize(
    ("fault", "detail"),
    [
        (lambda y: y * 1.001, "off by 1.0e-03"),
        (lambda y: y * float("nan"), "off by nan"),
        (lambda y: y[1:], "shape"),
        (lambda y: y[99], "InvalidArgumentError"),
    ],
)
def test_a_wrong_result_fails(attempt, fault, detail):
    def compute(x):
        return fault(x * x) if "GPU" in x.device else x * x

    result = attempt(Case("broken", [(9,)], compute, gradients=False))
    assert result["status"] == "failed"
    assert detail in result["detail"]


def test_a_case_that_never_reaches_the_gpu_fails(attempt):
    result = attempt(Case("idle", [(9,)], lambda x: x, gradients=False))
    assert result == {"status": "failed", "detail": "nothing ran on the GPU"}


def test_a_crash_is_laid_at_the_trial_that_was_running():
    class Crashes:
        messages = ()

        def __iter__(self):
            yield {"adapter": "a", "backend": "b", "trials": ["first", "second", "third"]}
            yield {"name": "first", "status": "passed", "detail": ""}
            raise CommandError("the process crashed")

    report = selftest.collect(Crashes())
    assert not report["passed"]
    assert "failed  second  the process crashed" in selftest.render(report)


@pytest.mark.parametrize(
    ("default", "other", "advice"),
    [
        ([1, 1], [0.95, 2], "Leave TF_DIRECTML_BACKEND unset."),
        ([1, 1], [1, 0.4], "For mixed_float16, set TF_DIRECTML_BACKEND=vulkan."),
        ([1, 1], [], "Leave TF_DIRECTML_BACKEND unset."),
        ([], [3, 3], "For float32 and mixed_float16, set TF_DIRECTML_BACKEND=vulkan."),
    ],
)
def test_the_other_back_end_is_advised_only_where_it_clearly_wins(default, other, advice):
    measured = [
        {
            "backend": name,
            "adapter": "a card",
            "step_seconds": dict(zip(("float32", "mixed_float16"), seconds)),
            "failure": "" if seconds else "it has no driver",
        }
        for name, seconds in (("d3d12", default), ("vulkan", other))
    ]
    assert back_ends.render(measured)[-1] == advice


@pytest.fixture
def one_trial(gpu, monkeypatch):
    class Brief:
        messages = ()

        def __iter__(self):
            yield {**next(trials.run()), "trials": ["speed"]}
            yield {"name": "speed", **trials.attempt(lambda: trials.time_product(tf, "float32"))}

    monkeypatch.setattr(selftest, "Job", lambda *arguments, **options: Brief())
    monkeypatch.setattr(back_ends, "of_this_system", tuple)


def test_the_file_has_the_card_the_driver_the_checks_and_the_times(one_trial, tmp_path):
    assert main(["selftest", "--output", str(tmp_path / "résultat.json")]) == 0
    report = json.loads((tmp_path / "résultat.json").read_text("utf-8"))
    [adapter] = [each for each in dml.adapters() if each.device == 0]
    assert (report["adapter"], report["driver"]) == (adapter.name, adapter.driver)
    assert report["features"]["int64"] and "tensorflow-directml" in report["versions"]
    assert report["results"][0]["gflops"]["plain"] > 0


def test_a_file_that_cannot_be_written_loses_no_result(one_trial, tmp_path, capsys):
    assert main(["selftest", "--output", str(tmp_path / "missing" / "report.json")]) == 1
    printed = capsys.readouterr()
    assert "No such file" in printed.err and "GFLOPS" in printed.out
