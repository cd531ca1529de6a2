"""A DirectML that is wrong, lost or misplaced costs one warning, and no result."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.windows.helpers import DOUBLE, HELPERS, copy_of_double, reported

TRAIN = """
    import sys
    from tensorflow_directml._native import query
    from tests.overrides import override
    from tests.windows import helpers, training

    setattr(helpers.double(), sys.argv[1], int(sys.argv[2]))
    with override("directml", 1):
        training.assert_trains_like_the_cpu(training.convolutional)
    assert helpers.double().misuses == 0
    print(helpers.double().dispatches, query("directml")[0]["state"])
"""
STATE = """
    import os, sys
    from tensorflow_directml._native import query
    from tests.windows.helpers import DOUBLE_VERSION

    os.chdir(sys.argv[1])
    print(query("directml")[0]["version"] == DOUBLE_VERSION)
"""


def warnings_of(done):
    return [line for line in done.stderr.splitlines() if line.startswith("tensorflow-directml:")]


def test_wrong_answers(run_python):
    done = run_python(TRAIN, "wrong_from", 1, TF_DIRECTML_PATH=str(HELPERS))
    [warning] = warnings_of(done)
    assert "DirectML got a trial float32 convolution wrong" in warning
    # One trial for each kind, one more for the two that have a bias, and then nothing.
    # WSL has no compiler, so there no bias is fused.
    assert done.stdout.startswith(f"{6 if sys.platform == 'win32' else 4} in use, but not for")
    assert "filter gradient" in done.stdout


def test_answers_that_are_wrong_only_at_large_sizes(run_python):
    code = """
        import tensorflow as tf
        from tests.overrides import override
        from tests.windows import helpers, test_directml

        helpers.double().wrong_from = 200 * 200
        with override("directml", 1), override("submit_budget_ms", 1e4):
            for side in (16, 199, 200, 200):
                test_directml.assert_like_the_cpu(tf.matmul, (side, 8), (8, side))
                print(helpers.double().dispatches)
    """
    done = run_python(code, TF_DIRECTML_PATH=str(HELPERS))
    [warning] = warnings_of(done)
    assert "DirectML got a trial float32 matrix product wrong" in warning
    assert done.stdout.split() == ["2", "4", "5", "5"]


@pytest.mark.parametrize(
    ("version", "takes"),
    [
        ((1, 6, 0), "plain grouped"),
        ((1, 8, 0), "plain"),
        ((1, 13, 1), "plain grouped padded"),
        ((10, 0, 19041), "plain grouped"),
    ],
)
def test_a_release_is_kept_from_what_it_is_known_to_get_wrong(run_python, tmp_path, version, takes):
    code = """
        import tensorflow as tf
        from tensorflow_directml._native import query
        from tests.overrides import override

        def dispatches():
            return query("stats")["directml_dispatches"]

        def padded():  # Cut along its columns, a product has rows with gaps between them.
            a, b, budget = tf.ones((4, 64)), tf.ones((64, 256)), 1e4
            with override("learn_costs", 0):
                while True:  # Until it is no longer DirectML's in one piece.
                    budget /= 2
                    with override("submit_budget_ms", budget):
                        tf.matmul(a, b)
                        before = dispatches()
                        result = tf.matmul(a, b)
                    if dispatches() - before != 1:
                        return result, 64, before

        def convolution(groups):
            image, kernel = tf.ones((1, 5, 5, 8)), tf.ones((3, 3, 8 // groups, 4))
            before = dispatches()
            return tf.nn.conv2d(image, kernel, 1, "VALID"), 72 // groups, before

        print(query("directml")[0]["version"])
        cases = {"plain": lambda: convolution(1), "grouped": lambda: convolution(2)}
        for name, case in {**cases, "padded": padded}.items():
            with override("directml", 1):
                result, expected, before = case()
            assert (result.numpy() == expected).all()
            if dispatches() > before:
                print(name)
    """
    done = run_python(code, TF_DIRECTML_PATH=copy_of_double(tmp_path, version))
    assert done.stdout.splitlines() == [reported(version), *takes.split()]
    assert warnings_of(done) == []


@pytest.mark.parametrize("dispatch", [1, 100], ids=["in its trial", "in training"])
def test_a_lost_device(run_python, dispatch):
    done = run_python(TRAIN, "dispatches_until_removal", dispatch, TF_DIRECTML_PATH=str(HELPERS))
    [warning] = warnings_of(done)
    assert "DirectML has stopped working" in warning
    assert "0x887A0020" in warning
    assert done.stdout.startswith(f"{dispatch - 1} DirectML has stopped working")


def test_the_working_folder_is_never_searched(run_python):
    done = run_python(STATE, HELPERS, TF_DIRECTML_PATH=None)
    assert (done.stdout.strip(), warnings_of(done)) == ("False", [])


def test_a_relative_folder_is_refused(run_python):
    done = run_python(STATE, HELPERS, TF_DIRECTML_PATH=".")
    [warning] = warnings_of(done)
    assert done.stdout.strip() == "False"
    assert "ignoring TF_DIRECTML_PATH=.: it accepts the full path" in warning


def test_a_folder_may_have_any_name_and_quotes(run_python, tmp_path):
    folder = tmp_path / "données 模型"
    folder.mkdir()
    shutil.copy(DOUBLE, folder)
    done = run_python(STATE, Path.cwd(), TF_DIRECTML_PATH=f'"{folder}"')
    assert (done.stdout.strip(), warnings_of(done)) == ("True", [])


def test_a_damaged_library(run_python, tmp_path):
    (tmp_path / DOUBLE.name).write_bytes(DOUBLE.read_bytes()[:1000])
    done = run_python(STATE, Path.cwd(), TF_DIRECTML_PATH=str(tmp_path))
    [warning] = warnings_of(done)
    assert f"holds no 64-bit {DOUBLE.name} that loads" in warning
