"""`tensorflow-directml selftest`. `nox -s release` runs the whole command."""

import pytest
import tensorflow as tf
import tensorflow_directml as dml
from tensorflow_directml._cli import selftest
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
