"""Matrix units are tried before they are trusted, and the setting overrules both."""

import os

import numpy as np
import pytest
import tensorflow as tf
from tensorflow_directml._native import library, query

from tests.overrides import matrix_dispatches, override
from tests.reliability import layer
from tests.reliability.forks import run


def multiply(fault, policy):
    os.environ.pop("TFDML_TEST_FEATURES", None)  # This needs the units, whatever the run masks.
    library().tfdml_override(b"features", b"")
    layer.controls().matrix_fault = layer.MATRIX_FAULTS.index(fault)
    # Small whole numbers, whose sums are exact, and a size that is worth tuning.
    a, b = np.random.default_rng(0).integers(-2, 3, (2, 416, 416)).astype("float16")
    want = a.astype("float32") @ b
    with override("matrix_units", policy):
        right = [np.array_equal(tf.matmul(a, b), want) for _ in range(8)]
        dispatches = matrix_dispatches()
        return right, dispatches, query("matrix_units")[0]


@pytest.mark.parametrize("fault", layer.MATRIX_FAULTS[1:])
def test_false_units_are_found_out_before_any_result_depends_on_them(fault):
    outcome = run(multiply, fault, "auto")
    right, _, report = outcome.result()
    assert all(right)
    assert report["present"] and not report["in_use"]
    assert outcome.output.count("got a trial product wrong") == 1


def test_sound_units_are_timed():
    right, dispatches, report = run(multiply, "sound", "auto").result()
    assert all(right) and report["in_use"]
    assert dispatches > 2, "the trial alone takes two"


def test_1_uses_them_with_no_trial():
    right, dispatches, _ = run(multiply, "adds nothing", "1").result()
    assert not any(right)
    assert dispatches >= len(right)


def test_0_never_touches_them():
    right, dispatches, report = run(multiply, "sound", "0").result()
    assert all(right) and dispatches == 0
    assert report["present"] and "TF_DIRECTML_MATRIX_UNITS=0" in report["state"]
